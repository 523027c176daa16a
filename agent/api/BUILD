load("//tools/build:c.bzl", "c_library")

c_library(
    name = "api",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//agent:__pkg__"],
    deps = [
        "//agent/counters",
        "//agent/jvm",
        "//agent/source",
        "//agent/spans",
    ],
)
