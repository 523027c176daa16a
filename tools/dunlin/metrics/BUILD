load("//tools/build:c.bzl", "c_library")

c_library(
    name = "metrics",
    srcs = glob(
        [
            "*.c",
            "*.h",
        ],
        exclude = ["metrics.h"],
    ),
    hdrs = ["metrics.h"],
    visibility = [
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/os",
        "//agent/recording:format",
        "//agent/recording:ledger",
        "//agent/recording:reader",
        "//tools/dunlin/follow",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
