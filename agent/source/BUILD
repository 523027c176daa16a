load("//tools/build:c.bzl", "c_library")

c_library(
    name = "source",
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/cpu:__pkg__",
        "//agent/probes:__pkg__",
        "//agent/timing:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/options",
        "//agent/os",
        "//agent/profile",
        "//agent/threads",
        "//lockfree:pool",
    ],
)
