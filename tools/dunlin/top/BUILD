load("//tools/build:c.bzl", "c_library")

c_library(
    name = "top",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-lncursesw",
        "-ltinfo",
    ],
    visibility = ["//tools/dunlin:__pkg__"],
    deps = [
        "//tools/dunlin/live",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
        "//tools/dunlin/views",
    ],
)
