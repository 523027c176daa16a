load("//tools/build:c.bzl", "c_library")

c_library(
    name = "bytecode",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = ["//agent/base"],
)
