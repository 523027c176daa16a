load("//tools/build:c.bzl", "c_library")

c_library(
    name = "format",
    srcs = ["format.c"],
    hdrs = ["format.h"],
    visibility = ["//tests/recording:__pkg__"],
)

c_library(
    name = "recorder",
    srcs = [
        "block_writer.c",
        "block_writer.h",
        "dictionary.c",
        "dictionary.h",
        "dictionary_encoder.c",
        "dictionary_encoder.h",
        "facts.c",
        "facts.h",
        "folder.c",
        "folder.h",
        "notes.c",
        "notes.h",
        "pruner.c",
        "pruner.h",
        "recorder.c",
        "row_table.c",
        "row_table.h",
        "sample_queue.c",
        "sample_queue.h",
        "segment_file.c",
        "segment_file.h",
    ],
    hdrs = ["recorder.h"],
    linkopts = ["-lzstd"],
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":format",
        "//agent/base",
        "//agent/profile",
    ],
)

c_library(
    name = "reader",
    srcs = [
        "block_decoder.c",
        "cursor.h",
        "decoder.h",
        "dictionary_decoder.c",
        "facts_decoder.c",
        "reader.c",
        "sample_decoder.c",
        "segment_list.c",
        "text_store.c",
        "text_store.h",
    ],
    hdrs = ["reader.h"],
    linkopts = [
        "-lutf8proc",
        "-lzstd",
    ],
    visibility = [
        "//bench:__subpackages__",
        "//tests:__subpackages__",
        "//tools:__subpackages__",
    ],
    deps = [
        ":format",
        "//agent/base",
        "//agent/profile",
    ],
)
