load("//tools/build:c.bzl", "c_library")

c_library(
    name = "os",
    srcs = glob([
        "*.c",
        "*.S",
    ]),
    hdrs = glob(["*.h"]),
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
)
