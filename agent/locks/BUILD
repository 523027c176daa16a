load("//tools/build:c.bzl", "c_library")
load("//tools/build:java.bzl", "embedded_classes", "java_jar")

java_jar(
    name = "classes",
    srcs = glob(["*.java"]),
)

embedded_classes(
    name = "class_files",
    classes = {"LOCKS_FILE": "java/lang/DunlinLocks"},
    jar = "classes",
)

_WITHOUT_JVM = [
    "lock_sites",
    "tokens",
    "waits",
]

c_library(
    name = "tables_with_race_windows",
    testonly = True,
    srcs = [name + ".c" for name in _WITHOUT_JVM],
    hdrs = [name + ".h" for name in _WITHOUT_JVM],
    visibility = ["//tests/locks:__pkg__"],
    deps = [
        "//agent/base",
        "//lockfree:with_race_windows",
    ],
)

c_library(
    name = "locks",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = ["class_files.inc"],
    visibility = ["//agent:__pkg__"],
    deps = [
        "//agent/aggregate",
        "//agent/base",
        "//agent/bytecode",
        "//agent/capture",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/os",
        "//agent/probes:boot_class",
        "//agent/source",
        "//agent/spans",
        "//agent/stack",
        "//agent/threads",
        "//agent/timing",
        "//lockfree:checking",
        "//lockfree:metered_pool",
        "//lockfree:pages",
    ],
)
