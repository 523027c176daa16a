load("//tools/build:c.bzl", "c_library")
load("//tools/build:java.bzl", "embedded_classes", "java_jar")

java_jar(
    name = "classes",
    srcs = glob(["*.java"]),
)

embedded_classes(
    name = "class_files",
    classes = {"COUNTERS_FILE": "java/lang/DunlinCounters"},
    jar = "classes",
)

c_library(
    name = "counters",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    textual_hdrs = ["class_files.inc"],
    visibility = [
        "//agent:__pkg__",
        "//agent/api:__pkg__",
    ],
    deps = [
        "//agent/aggregate",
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
    ],
)
