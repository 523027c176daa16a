load("//tools/build:c.bzl", "c_library")

c_library(
    name = "attach",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-ldl"],
    visibility = [
        "//tests/control:__pkg__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//tools/dunlin/live",
        "//tools/dunlin/query",
        "//tools/dunlin/run",
        "//tools/dunlin/support",
    ],
)
