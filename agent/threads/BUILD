load("//tools/build:c.bzl", "c_library")

c_library(
    name = "threads",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/aggregate:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/cpu:__pkg__",
        "//agent/footprint:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/probes:__pkg__",
        "//agent/source:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/calls:carrier",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/os",
        "//agent/stack",
        "//lockfree:count_table",
        "//lockfree:flag_set",
        "//lockfree:frame_table",
        "//lockfree:pool",
        "//lockfree:ring",
    ],
)
