load("//tools/build:c.bzl", "c_library")

c_library(
    name = "live",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests/control:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/control:client",
        "//agent/options",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
