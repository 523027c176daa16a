load("//tools/build:c.bzl", "gtest")

gtest(
    name = "safe_read_test",
    srcs = ["safe_read_test.cc"],
    deps = ["//agent/os"],
)
