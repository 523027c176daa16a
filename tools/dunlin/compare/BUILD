load("//tools/build:c.bzl", "c_library")

c_library(
    name = "noise",
    srcs = ["noise.c"],
    hdrs = ["noise.h"],
    linkopts = ["-lm"],
    visibility = ["//tests/command:__pkg__"],
)

c_library(
    name = "compare",
    srcs = glob(
        ["*.c"],
        exclude = ["noise.c"],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = ["noise.h"],
    ),
    visibility = ["//tools/dunlin:__pkg__"],
    deps = [
        ":noise",
        "//tools/dunlin/formats",
        "//tools/dunlin/page",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
        "//tools/dunlin/views",
    ],
)
