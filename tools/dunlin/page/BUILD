load("//tools/build:c.bzl", "c_library")

c_library(
    name = "page",
    srcs = glob(["*.c"]) + ["//tools/viewer:html"],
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
        "//lockfree:log_buckets",
        "//tools/dunlin/info",
        "//tools/dunlin/leaks",
        "//tools/dunlin/query",
        "//tools/dunlin/requests",
        "//tools/dunlin/support",
        "//tools/dunlin/views",
    ],
)
