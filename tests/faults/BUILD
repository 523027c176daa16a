load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "test_library")
load("//tools/build:jars.bzl", "maven_jar")

_PROGRAMS = [
    "//tests/faults/programs",
    "//tests/jvm/programs",
]

test_library(
    name = "fixture",
    srcs = ["fixture.cc"],
    hdrs = ["fixture.h"],
    deps = ["//tests/jvm/harness"],
)

[
    jvm_test(
        name = theme + "_test",
        data = _PROGRAMS,
        deps = [":fixture"],
    )
    for theme in [
        "budget",
        "folder",
        "resources",
        "threads",
        "upsets",
    ]
]

jvm_test(
    name = "other_tools_test",
    data = _PROGRAMS,
    env = {"ASYNC_PROFILER_JAR": maven_jar("async-profiler")},
    deps = [":fixture"],
)
