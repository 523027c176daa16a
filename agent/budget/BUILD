load("//tools/build:c.bzl", "c_library")

c_library(
    name = "budget",
    srcs = ["budget.c"],
    hdrs = ["budget.h"],
    visibility = [
        "//agent:__pkg__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/os",
        "//agent/profile",
    ],
)
