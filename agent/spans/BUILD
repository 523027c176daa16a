load("//tools/build:c.bzl", "c_library")

c_library(
    name = "sampling",
    srcs = ["sampling.c"],
    hdrs = ["sampling.h"],
    visibility = ["//agent:__subpackages__"],
    deps = ["//agent/threads"],
)

c_library(
    name = "api",
    hdrs = [
        "api.h",
        "limits.h",
    ],
    visibility = ["//agent:__subpackages__"],
    deps = [
        "//agent/profile",
        "@jdks//:jvmti",
    ],
)
