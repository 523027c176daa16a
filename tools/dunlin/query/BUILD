load("//tools/build:c.bzl", "c_library")

c_library(
    name = "query",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-lm",
        "-lz",
    ],
    visibility = [
        "//tests/command:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/base",
        "//agent/options",
        "//agent/profile",
        "//agent/recording:reader",
        "//agent/stack",
        "//lockfree:log_buckets",
        "//tools/dunlin/support",
    ],
)
