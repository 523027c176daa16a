load("//tools/build:c.bzl", "c_library")

genrule(
    name = "pprof_messages",
    srcs = ["pprof.proto"],
    outs = [
        "pprof.pb-c.c",
        "pprof.pb-c.h",
    ],
    cmd = "protoc-c --c_out=$(GENDIR) $<",
)

c_library(
    name = "formats",
    srcs = glob([
        "*.c",
        "jfr_*.h",
    ]) + [
        "hprof_table.h",
        "legend.h",
        "packing.h",
        "splitting.h",
        ":pprof_messages",
    ],
    hdrs = [
        "collapsed.h",
        "format.h",
        "messages.h",
    ],
    linkopts = [
        "-lprotobuf-c",
        "-lz",
    ],
    visibility = [
        "//tests:__subpackages__",
        "//tools/dunlin:__subpackages__",
    ],
    deps = [
        "//agent/options",
        "//tools/dunlin/page",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)
