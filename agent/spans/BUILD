load("//tools/build:c.bzl", "c_library")

c_library(
    name = "sampling",
    srcs = ["sampling.c"],
    hdrs = ["sampling.h"],
    visibility = ["//agent:__subpackages__"],
    deps = ["//agent/threads"],
)
