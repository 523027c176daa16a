load("//tools/build:c.bzl", "test_library")

test_library(
    name = "harness",
    srcs = glob(["*.cc"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ljansson"],
    visibility = ["//tests:__subpackages__"],
    deps = ["@jdks//:paths"],
)
