load("//tools/build:c.bzl", "c_library")

c_library(
    name = "throttling",
    srcs = ["throttling.c"],
    hdrs = ["throttling.h"],
    visibility = ["//tests/latency:__pkg__"],
    deps = ["//agent/os"],
)

c_library(
    name = "stalls",
    srcs = [
        "run_queue.c",
        "run_queue.h",
        "stalls.c",
    ],
    hdrs = ["stalls.h"],
    visibility = ["//agent:__pkg__"],
    deps = [
        ":throttling",
        "//agent/aggregate",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/os",
        "//agent/source",
        "//agent/threads",
    ],
)
