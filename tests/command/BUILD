load("//tools/build:c.bzl", "c_library", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")

exports_files(
    ["page_reader.h"],
    visibility = ["//tests/serve:__pkg__"],
)

test_library(
    name = "fixture",
    srcs = ["fixture.cc"],
    hdrs = ["fixture.h"],
    data = ["//tools/dunlin"],
    linkopts = [
        "-lgmock",
        "-ljansson",
    ],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//agent/recording:recorder",
        "//lockfree:log_buckets",
        "//tests/jvm/harness",
        "@jdks//:paths",
    ],
)

[
    gtest(
        name = area + "_test",
        size = "small",
        srcs = [area + "_test.cc"],
        deps = [":fixture"],
    )
    for area in [
        "changes",
        "export",
        "info",
        "run",
        "save",
        "selectors",
        "top",
        "views",
    ]
]

gtest(
    name = "latency_test",
    size = "small",
    srcs = [
        "latency_fixture.h",
        "latency_test.cc",
        "span_selection_test.cc",
    ],
    data = ["//tests/recording:requests_recording"],
    deps = [":fixture"],
)

gtest(
    name = "page_test",
    size = "small",
    srcs = [
        "page_reader.h",
        "page_test.cc",
    ],
    data = [
        "//tests/recording:memory_recording",
        "//tests/recording:requests_recording",
        "//tests/recording:timed_recording",
    ],
    deps = [
        ":fixture",
        ":small_page",
    ],
)

c_library(
    name = "small_page",
    testonly = True,
    srcs = ["small_page.c"],
    hdrs = ["small_page.h"],
    deps = ["//tools/dunlin/page"],
)

gtest(
    name = "timing_test",
    size = "small",
    srcs = ["timing_test.cc"],
    data = ["//tests/recording:timed_recording"],
    deps = [":fixture"],
)

gtest(
    name = "memory_test",
    size = "small",
    srcs = ["memory_test.cc"],
    data = ["//tests/recording:memory_recording"],
    deps = [":fixture"],
)

[
    gtest(
        name = module + "_test",
        size = "small",
        srcs = [module + "_test.cc"],
        deps = [
            "//tools/dunlin/query",
            "//tools/dunlin/support",
        ],
    )
    for module in [
        "moment",
        "pattern",
    ]
]

fuzz_test(
    name = "text_fuzz",
    srcs = ["text_fuzz.cc"],
    dictionary = "text.dict",
    deps = [
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)

gtest(
    name = "compare_test",
    size = "small",
    srcs = ["compare_test.cc"],
    deps = [
        ":fixture",
        "//tools/dunlin/compare:noise",
    ],
)

fuzz_test(
    name = "collapsed_fuzz",
    srcs = ["collapsed_fuzz.cc"],
    dictionary = "collapsed.dict",
    deps = ["//tools/dunlin/query"],
)
