load("//tools/build:c.bzl", "c_library")

c_library(
    name = "stack",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/aggregate:__pkg__",
        "//agent/alloc:__pkg__",
        "//agent/capture:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/hotspot:__pkg__",
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//agent/threads:__pkg__",
        "//agent/timing:__pkg__",
        "//tests:__subpackages__",
        "//tools/dunlin/query:__pkg__",
    ],
    deps = ["//agent/profile"],
)
