load("//tools/build:c.bzl", "c_library")

c_library(
    name = "info",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests/command:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/options",
        "//tools/dunlin/leaks",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
