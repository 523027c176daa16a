load("//tools/build:c.bzl", "c_library")

c_library(
    name = "follow",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/os",
        "//agent/recording:format",
        "//agent/recording:reader",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
