load("//tools/build:c.bzl", "test_library")

test_library(
    name = "served",
    srcs = ["served.cc"],
    hdrs = ["served.h"],
    data = ["//tools/dunlin"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests/jvm/harness"],
)
