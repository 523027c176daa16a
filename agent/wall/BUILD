load("//tools/build:c.bzl", "c_library")

# These need no JVM.
_BOOKS = [
    "roster",
    "timesheet",
]

c_library(
    name = "books",
    srcs = [name + ".c" for name in _BOOKS],
    hdrs = [name + ".h" for name in _BOOKS],
    visibility = ["//tests/wall:__pkg__"],
    deps = [
        "//lockfree:flag_set",
        "//lockfree:pages",
    ],
)

c_library(
    name = "wall",
    srcs = glob(
        ["*.c"],
        exclude = [name + ".c" for name in _BOOKS],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in _BOOKS],
    ),
    visibility = ["//agent:__pkg__"],
    deps = [
        ":books",
        "//agent/aggregate",
        "//agent/capture",
        "//agent/cpu",
        "//agent/hotspot",
        "//agent/os",
        "//agent/source",
        "//agent/spans",
        "//agent/threads",
        "//lockfree:frame_table",
        "//lockfree:metered_pool",
        "//lockfree:pages",
    ],
)
