load("//tools/build:c.bzl", "c_library")

c_library(
    name = "options",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = ["//agent/base"],
)
