load("//tools/build:c.bzl", "c_library")

c_library(
    name = "format",
    srcs = [
        "format.c",
        "ledger_layout.c",
    ],
    hdrs = [
        "format.h",
        "ledger_layout.h",
    ],
    visibility = [
        "//bench:__pkg__",
        "//tests:__subpackages__",
        "//tools/dunlin/follow:__pkg__",
        "//tools/dunlin/metrics:__pkg__",
    ],
    deps = ["//agent/base"],
)

c_library(
    name = "ledger",
    srcs = [
        "ledger_table.c",
        "run_ledger.c",
    ],
    hdrs = [
        "ledger_table.h",
        "run_ledger.h",
    ],
    visibility = ["//tools/dunlin/metrics:__pkg__"],
    deps = [
        ":format",
        "//agent/base",
        "//agent/profile",
        "//lockfree:log_buckets",
    ],
)

c_library(
    name = "folder",
    srcs = ["folder.c"],
    hdrs = ["folder.h"],
    visibility = ["//tools/dunlin:__pkg__"],
)

ENCODER = [
    "block_writer",
    "dictionary",
    "dictionary_encoder",
    "facts",
    "histogram_queue",
    "lists",
    "notes",
    "row_table",
    "sample_queue",
    "segment_file",
    "span_queue",
]

c_library(
    name = "encoder",
    srcs = [module + ".c" for module in ENCODER],
    hdrs = [module + ".h" for module in ENCODER],
    linkopts = ["-lzstd"],
    deps = [
        ":folder",
        ":format",
        "//agent/base",
        "//agent/profile",
        "//lockfree:log_buckets",
    ],
)

c_library(
    name = "recorder",
    srcs = [
        "dictionary_renewal.c",
        "dictionary_renewal.h",
        "ledger_encoder.c",
        "ledger_encoder.h",
        "levels.c",
        "levels.h",
        "pruner.c",
        "pruner.h",
        "recorder.c",
    ],
    hdrs = ["recorder.h"],
    visibility = [
        "//agent:__subpackages__",
        "//bench:__subpackages__",
        "//tests:__subpackages__",
    ],
    deps = [
        ":encoder",
        ":folder",
        ":format",
        ":ledger",
        "//agent/base",
        "//agent/profile",
    ],
)

c_library(
    name = "excerpt",
    srcs = ["excerpt.c"],
    hdrs = ["excerpt.h"],
    visibility = [
        "//tests/recording:__pkg__",
        "//tools/dunlin:__pkg__",
    ],
    deps = [
        ":encoder",
        ":reader",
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
        "histogram_decoder.c",
        "history.c",
        "ledger_decoder.c",
        "level_state.c",
        "reader.c",
        "sample_decoder.c",
        "segment_list.c",
        "span_decoder.c",
        "text_store.c",
        "text_store.h",
    ],
    hdrs = [
        "level_state.h",
        "reader.h",
    ],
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
        "//lockfree:log_buckets",
    ],
)
