load("//tools/build:c.bzl", "HOT_PATH_FLAGS", "c_library")

# These know nothing of the JVM. The tests build them with race windows.
_CORE = [
    "details",
    "name_table",
    "nest",
    "parking",
    "quick",
    "slot",
    "slowest",
    "spanning",
    "store",
    "sweep",
    "tally",
]

_CORE_SOURCES = [name + ".c" for name in _CORE]

_CORE_HEADERS = [name + ".h" for name in _CORE] + [
    "exchange_x86_64.h",
    "limits.h",
    "own.h",
    "token.h",
]

c_library(
    name = "own",
    hdrs = ["own.h"],
    visibility = ["//agent/threads:__pkg__"],
    deps = ["//lockfree:light_handover"],
)

c_library(
    name = "core",
    srcs = _CORE_SOURCES,
    hdrs = _CORE_HEADERS,
    copts = HOT_PATH_FLAGS,
    deps = [
        "//agent/calls",
        "//agent/os",
        "//agent/profile",
        "//lockfree:light_handover",
        "//lockfree:log_buckets",
        "//lockfree:metered_pool",
        "//lockfree:pages",
    ],
)

c_library(
    name = "core_with_race_windows",
    testonly = True,
    srcs = _CORE_SOURCES,
    hdrs = _CORE_HEADERS,
    visibility = ["//tests/spans:__pkg__"],
    deps = [
        "//agent/profile",
        "//tests/calls:with_race_windows",
    ],
)

c_library(
    name = "spans",
    srcs = glob(
        ["*.c"],
        exclude = _CORE_SOURCES,
    ),
    hdrs = glob(["*.h"]),
    visibility = ["//agent:__subpackages__"],
    deps = [
        ":core",
        "//agent/aggregate",
        "//agent/jvm",
        "//agent/probes:own_carrier",
        "//agent/source",
        "//agent/threads",
    ],
)
