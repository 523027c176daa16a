load("//tools/build:c.bzl", "c_library")

c_library(
    name = "capture",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/aggregate:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/cpu:__pkg__",
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/wall:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/native",
        "//agent/options",
        "//agent/os",
        "//agent/stack",
        "//lockfree:pool",
    ],
)
