load("//tools/build:c.bzl", "c_library")

c_library(
    name = "jvm",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/aggregate:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/api:__pkg__",
        "//agent/capture:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/footprint:__pkg__",
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/pauses:__pkg__",
        "//agent/probes:__pkg__",
        "//agent/spans:__pkg__",
        "//agent/stalls:__pkg__",
        "//agent/threads:__pkg__",
        "//agent/timing:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/os",
        "@jdks//:jvmti",
    ],
)
