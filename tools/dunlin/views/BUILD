load("//tools/build:c.bzl", "c_library")

c_library(
    name = "views",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests/command:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//tools/dunlin/query",
        "//tools/dunlin/requests",
        "//tools/dunlin/support",
    ],
)
