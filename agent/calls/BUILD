load("//tools/build:c.bzl", "HOT_PATH_FLAGS", "c_library")

c_library(
    name = "carrier",
    hdrs = ["carrier.h"],
    visibility = ["//agent/threads:__pkg__"],
    deps = ["//lockfree:light_handover"],
)

c_library(
    name = "calls",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    copts = HOT_PATH_FLAGS,
    visibility = [
        "//agent/probes:__pkg__",
        "//agent/spans:__pkg__",
        "//agent/timing:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/base",
        "//agent/os",
        "//lockfree:call_table",
        "//lockfree:light_handover",
        "//lockfree:pages",
    ],
)

# For tests that build the same code with the race windows of //lockfree.
filegroup(
    name = "sources",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    visibility = ["//tests:__subpackages__"],
)
