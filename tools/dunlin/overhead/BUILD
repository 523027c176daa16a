load("//tools/build:c.bzl", "c_library")

_PURE = [
    "estimate",
    "pilot",
    "tail",
]

c_library(
    name = "statistics",
    srcs = [name + ".c" for name in _PURE],
    hdrs = [name + ".h" for name in _PURE],
    linkopts = ["-lm"],
    visibility = ["//tests/overhead:__pkg__"],
    deps = ["//lockfree:log_buckets"],
)

c_library(
    name = "overhead",
    srcs = glob(
        ["*.c"],
        exclude = [name + ".c" for name in _PURE],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in _PURE],
    ),
    visibility = ["//tools/dunlin:__pkg__"],
    deps = [
        ":statistics",
        "//agent/options",
        "//agent/os",
        "//tools/dunlin/follow",
        "//tools/dunlin/live",
        "//tools/dunlin/query",
        "//tools/dunlin/run",
        "//tools/dunlin/support",
    ],
)
