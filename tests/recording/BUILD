load("//tools/build:c.bzl", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")

test_library(
    name = "support",
    srcs = ["support.cc"],
    hdrs = ["support.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//agent/recording:reader",
        "//agent/recording:recorder",
    ],
)

test_library(
    name = "crafted_segment",
    hdrs = ["crafted_segment.h"],
    linkopts = ["-lzstd"],
    deps = ["//agent/recording:format"],
)

[gtest(
    name = name + "_test",
    srcs = [name + "_test.cc"],
    deps = [
        ":crafted_segment",
        ":support",
    ],
) for name in [
    "damage",
    "follow",
    "levels",
    "memory",
    "notes",
    "pruner",
    "reader",
    "recorder",
    "segment_list",
    "size",
]]

[gtest(
    name = name + "_test",
    srcs = [name + "_test.cc"],
    deps = [
        ":crafted_segment",
        ":support",
        "//agent/recording:excerpt",
        "//lockfree:log_buckets",
    ],
) for name in [
    "ledger",
    "spans",
    "timing",
]]

gtest(
    name = "faults_test",
    srcs = ["faults_test.cc"],
    linkopts = ["-Wl,--wrap=pwrite,--wrap=fstatat"],
    deps = [":support"],
)

filegroup(
    name = "memory_recording",
    srcs = glob(["data/version1/memory/*"]),
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "requests_recording",
    srcs = glob(["data/version1/requests/*"]),
    visibility = ["//tests:__subpackages__"],
)

filegroup(
    name = "timed_recording",
    srcs = glob(["data/version1/timing/*"]),
    visibility = ["//tests:__subpackages__"],
)

gtest(
    name = "version1_test",
    srcs = ["version1_test.cc"],
    data = glob(["data/version1/**"]),
    deps = [":support"],
)

fuzz_test(
    name = "segment_fuzz",
    srcs = ["segment_fuzz.cc"],
    corpus = glob(["data/version1/**"]),
    deps = [
        ":crafted_segment",
        "//agent/recording:reader",
        "//lockfree:log_buckets",
    ],
)
