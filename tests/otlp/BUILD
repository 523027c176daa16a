load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "decoded",
    srcs = ["decoded.cc"],
    hdrs = ["decoded.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//tests/jvm/harness",
        "@jdks//:paths",
    ],
)

gtest(
    name = "otlp_test",
    size = "small",
    srcs = [
        "export_test.cc",
        "messages_test.cc",
    ],
    data = [
        "//tests/recording:memory_recording",
        "//tests/recording:requests_recording",
        "//tests/recording:timed_recording",
    ],
    linkopts = ["-lz"],
    deps = [
        ":decoded",
        "//tests/command:fixture",
        "//tools/dunlin/formats",
    ],
)
