load("//tools/build:c.bzl", "c_library")

c_library(
    name = "alloc",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = [
        "//agent:__pkg__",
        "//agent/nativemem:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/aggregate",
        "//agent/capture",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/os",
        "//agent/source",
        "//agent/spans",
        "//agent/threads",
        "//lockfree:pages",
        "//lockfree:site_table",
    ],
)
