load("//tools/build:c.bzl", "c_library")

c_library(
    name = "pauses",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = ["//agent:__pkg__"],
    deps = [
        "//agent/aggregate",
        "//agent/jvm",
        "//agent/source",
    ],
)
