load("//tools/build:c.bzl", "c_library")

c_library(
    name = "hotspot",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/aggregate:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/capture:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/footprint:__pkg__",
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/stalls:__pkg__",
        "//agent/threads:__pkg__",
        "//agent/wall:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/native",
        "//agent/os",
        "//agent/profile",
        "//agent/stack",
        "@jdks//:jvmti",
    ],
)
