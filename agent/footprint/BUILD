load("//tools/build:c.bzl", "c_library")

c_library(
    name = "parts",
    hdrs = ["parts.h"],
    visibility = [
        "//tests/leaks:__pkg__",
        "//tools/dunlin/leaks:__pkg__",
    ],
)

# What needs no JVM.
_GAUGES = [
    "allocator",
    "cgroup_memory",
    "glibc_arenas",
    "heap_file",
    "pace",
    "resident",
]

c_library(
    name = "gauges",
    srcs = [name + ".c" for name in _GAUGES],
    hdrs = [name + ".h" for name in _GAUGES],
    visibility = ["//tests/leaks:__pkg__"],
    deps = ["//agent/os"],
)

c_library(
    name = "footprint",
    srcs = [
        "footprint.c",
        "reading.c",
        "reading.h",
    ],
    hdrs = ["footprint.h"],
    visibility = ["//agent:__pkg__"],
    deps = [
        ":gauges",
        ":parts",
        "//agent/aggregate",
        "//agent/hotspot",
        "//agent/os",
        "//agent/source",
        "//agent/threads",
    ],
)
