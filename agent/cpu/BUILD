load("//tools/build:c.bzl", "c_library")

c_library(
    name = "cpu",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/wall:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/aggregate",
        "//agent/capture",
        "//agent/native",
        "//agent/options",
        "//agent/os",
        "//agent/source",
        "//agent/spans",
        "//agent/threads",
    ],
)
