load("//tools/build:c.bzl", "c_library")

c_library(
    name = "native",
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    linkopts = ["-liberty"],
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        "//agent/base",
        "//agent/os",
    ],
)
