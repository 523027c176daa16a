load("//tools/build:c.bzl", "c_library")

c_library(
    name = "support",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = [
        "-ljansson",
        "-lutf8proc",
    ],
    visibility = [
        "//tests/command:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/base",
        "//agent/options",
    ],
)
