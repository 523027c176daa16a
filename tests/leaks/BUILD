load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")
load("//tools/build:fuzz.bzl", "fuzz_test")

gtest(
    name = "ranking_test",
    srcs = [
        "level_recorder.h",
        "ranking_test.cc",
        "shapes.h",
    ],
    data = ["//tools/dunlin"],
    deps = [
        "//agent/footprint:parts",
        "//agent/recording:recorder",
        "//tests/jvm/harness",
    ],
)

gtest(
    name = "gauges_test",
    size = "small",
    srcs = ["gauges_test.cc"],
    deps = [
        "//agent/footprint:gauges",
        "//agent/os",
        "//tests/jvm/harness",
    ],
)

jvm_test(
    name = "leaks_test",
    data = [
        "//tests/leaks/programs:growing.jar",
        "//tests/leaks/programs:libgrowing.so",
    ],
)

fuzz_test(
    name = "cgroup_fuzz",
    srcs = ["cgroup_fuzz.cc"],
    dictionary = "cgroup.dict",
    deps = ["//agent/os"],
)
