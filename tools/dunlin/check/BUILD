load("//tools/build:c.bzl", "c_library")

c_library(
    name = "check",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//tools/dunlin/info",
        "//tools/dunlin/live",
        "//tools/dunlin/query",
        "//tools/dunlin/run",
        "//tools/dunlin/support",
    ],
)
