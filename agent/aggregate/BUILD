load("//tools/build:c.bzl", "c_library")

c_library(
    name = "aggregate",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/cpu:__pkg__",
        "//agent/footprint:__pkg__",
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/pauses:__pkg__",
        "//agent/probes:__pkg__",
        "//agent/spans:__pkg__",
        "//agent/stalls:__pkg__",
        "//agent/timing:__pkg__",
        "//agent/wall:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/base",
        "//agent/capture",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/native",
        "//agent/os",
        "//agent/recording:recorder",
        "//agent/stack",
        "//agent/threads",
    ],
)
