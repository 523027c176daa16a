load("//tools/build:c.bzl", "c_library")

[genrule(
    name = format + "_messages",
    srcs = [format + ".proto"],
    outs = [
        format + ".pb-c.c",
        format + ".pb-c.h",
    ],
    cmd = "protoc-c --c_out=$(GENDIR) $<",
) for format in [
    "otlp",
    "pprof",
]]

c_library(
    name = "formats",
    srcs = glob([
        "*.c",
        "jfr_*.h",
        "otlp_*.h",
    ]) + [
        "hprof_table.h",
        "packing.h",
        "splitting.h",
        ":otlp_messages",
        ":pprof_messages",
    ],
    hdrs = [
        "collapsed.h",
        "format.h",
        "legend.h",
        "messages.h",
        "pprof.h",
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
