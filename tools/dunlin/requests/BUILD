load("//tools/build:c.bzl", "c_library")

c_library(
    name = "requests",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//tools/dunlin:__subpackages__"],
    deps = [
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
