load("//tools/build:c.bzl", "test_library")

test_library(
    name = "exact_support",
    srcs = ["exact_support.cc"],
    hdrs = ["exact_support.h"],
    deps = ["//tests/jvm/harness"],
)
