load("//tools/build:c.bzl", "c_library")

c_library(
    name = "profile",
    hdrs = ["model.h"],
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = ["//agent/base"],
)
