load("//tools/build:c.bzl", "c_library")

c_library(
    name = "source",
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/options",
        "//agent/os",
        "//agent/profile",
        "//agent/threads",
        "//lockfree:pool",
        "//lockfree:quota",
    ],
)
