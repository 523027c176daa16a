load("//tools/build:c.bzl", "c_library")

c_library(
    name = "leaks",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-lm"],
    visibility = [
        "//tests/leaks:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/footprint:parts",
        "//agent/options",
        "//agent/recording:reader",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
