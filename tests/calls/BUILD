load("//tools/build:c.bzl", "c_library", "gtest")

c_library(
    name = "with_race_windows",
    testonly = True,
    srcs = ["//agent/calls:sources"],
    visibility = ["//agent/spans:__pkg__"],
    deps = [
        "//agent/base",
        "//agent/os",
        "//lockfree:with_race_windows",
    ],
)

gtest(
    name = "calls_test",
    size = "small",
    srcs = [
        "calls_test.cc",
        "rig.h",
    ],
    tags = ["tsan"],
    deps = [
        ":with_race_windows",
        "//tests/lockfree:stress",
    ],
)
