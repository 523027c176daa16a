load("//tools/build:c.bzl", "c_library")

c_library(
    name = "protocol",
    srcs = ["protocol.c"],
    hdrs = [
        "protocol.h",
        "request.h",
    ],
    visibility = ["//tests/control:__pkg__"],
    deps = ["//agent/os"],
)

c_library(
    name = "channel",
    srcs = ["channel.c"],
    hdrs = ["channel.h"],
    visibility = [
        "//agent:__subpackages__",
        "//tests/control:__pkg__",
    ],
    deps = [
        ":protocol",
        "//agent/os",
    ],
)

c_library(
    name = "client",
    srcs = ["client.c"],
    hdrs = ["client.h"],
    visibility = [
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        ":protocol",
        "//agent/os",
    ],
)
