load("//tools/build:c.bzl", "c_library")

c_library(
    name = "scrape",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/os",
        "//tools/dunlin/follow",
        "//tools/dunlin/formats",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
