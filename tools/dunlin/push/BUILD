load("//tools/build:c.bzl", "c_library")

genrule(
    name = "reply_messages",
    srcs = ["reply.proto"],
    outs = [
        "reply.pb-c.c",
        "reply.pb-c.h",
    ],
    cmd = "protoc-c --c_out=$(GENDIR) $<",
)

c_library(
    name = "push",
    srcs = glob(["*.c"]) + [":reply_messages"],
    hdrs = glob(["*.h"]),
    # Not libcurl, which is loaded when it is needed.
    linkopts = [
        "-ldl",
        "-lprotobuf-c",
    ],
    visibility = [
        "//tests/push:__pkg__",
        "//tools/dunlin:__pkg__",
    ],
    deps = [
        "//agent/options",
        "//agent/os",
        "//tools/dunlin/follow",
        "//tools/dunlin/formats",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
