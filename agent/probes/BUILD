load("//tools/build:c.bzl", "HOT_PATH_FLAGS", "c_library")
load("//tools/build:java.bzl", "embedded_classes", "java_jar")

java_jar(
    name = "classes",
    srcs = glob(["*.java"]),
)

embedded_classes(
    name = "class_files",
    classes = {
        "BINDER_FILE": "dunlin/Binder",
        "PROBES_FILE": "java/lang/DunlinProbes",
    },
    jar = "classes",
)

c_library(
    name = "probes",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    copts = HOT_PATH_FLAGS,
    textual_hdrs = ["class_files.inc"],
    visibility = [
        "//agent:__pkg__",
        "//agent/timing:__pkg__",
    ],
    deps = [
        "//agent/aggregate",
        "//agent/bytecode",
        "//agent/calls",
        "//agent/jvm",
        "//agent/os",
        "//agent/source",
        "//agent/threads",
    ],
)
