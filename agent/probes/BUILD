load("//tools/build:c.bzl", "HOT_PATH_FLAGS", "c_library")
load("//tools/build:java.bzl", "embedded_classes", "java_jar")

java_jar(
    name = "classes",
    srcs = glob(["*.java"]),
)

embedded_classes(
    name = "class_files",
    classes = {"PROBES_FILE": "java/lang/DunlinProbes"},
    jar = "classes",
)

embedded_classes(
    name = "binder_file",
    classes = {"BINDER_FILE": "dunlin/Binder"},
    jar = "classes",
)

c_library(
    name = "boot_class",
    srcs = ["boot_class.c"],
    hdrs = ["boot_class.h"],
    textual_hdrs = ["binder_file.inc"],
    visibility = ["//agent:__subpackages__"],
    deps = ["@jdks//:jvmti"],
)

c_library(
    name = "own_carrier",
    srcs = ["own_carrier.c"],
    hdrs = ["own_carrier.h"],
    visibility = ["//agent:__subpackages__"],
    deps = ["//agent/threads"],
)

c_library(
    name = "probes",
    srcs = glob(
        ["*.c"],
        exclude = [
            "boot_class.c",
            "own_carrier.c",
        ],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [
            "boot_class.h",
            "own_carrier.h",
        ],
    ),
    copts = HOT_PATH_FLAGS,
    textual_hdrs = ["class_files.inc"],
    visibility = [
        "//agent:__pkg__",
        "//agent/timing:__pkg__",
    ],
    deps = [
        ":boot_class",
        ":own_carrier",
        "//agent/aggregate",
        "//agent/bytecode",
        "//agent/calls",
        "//agent/jvm",
        "//agent/os",
        "//agent/source",
        "//agent/spans",
        "//agent/threads",
    ],
)
