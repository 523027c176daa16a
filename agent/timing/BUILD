load("//tools/build:c.bzl", "c_library")

_WITHOUT_JVM = [
    "class_marks",
    "plan",
    "selection",
    "skipped",
]

c_library(
    name = "choice",
    srcs = [name + ".c" for name in _WITHOUT_JVM],
    hdrs = [name + ".h" for name in _WITHOUT_JVM],
    visibility = [
        "//agent:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/bytecode",
        "//agent/calls",
        "//agent/options",
        "//agent/os",
        "//agent/stack",
        "//lockfree:pages",
    ],
)

c_library(
    name = "timing",
    srcs = glob(
        ["*.c"],
        exclude = [name + ".c" for name in _WITHOUT_JVM],
    ),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__pkg__",
        "//agent/counters:__pkg__",
        "//agent/locks:__pkg__",
    ],
    deps = [
        ":choice",
        "//agent/aggregate",
        "//agent/bytecode",
        "//agent/calls",
        "//agent/jvm",
        "//agent/os",
        "//agent/probes",
        "//agent/source",
        "//agent/spans",
        "//agent/stack",
    ],
)
