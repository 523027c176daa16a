load("//tools/build:c.bzl", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")

test_library(
    name = "served",
    srcs = ["served.cc"],
    hdrs = ["served.h"],
    data = ["//tools/dunlin"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests/jvm/harness"],
)

[
    gtest(
        name = area + "_test",
        srcs = [area + "_test.cc"],
        deps = [
            ":served",
            "//tests/command:fixture",
        ],
    )
    for area in [
        "crowding",
        "guards",
    ]
]

gtest(
    name = "routes_test",
    srcs = [
        "routes_test.cc",
        "//tests/command:page_reader.h",
    ],
    linkopts = ["-lz"],
    deps = [
        ":served",
        "//tests/command:fixture",
    ],
)

gtest(
    name = "parsers_test",
    size = "small",
    srcs = ["parsers_test.cc"],
    linkopts = ["-lgmock"],
    deps = ["//tools/dunlin/serve:parsers"],
)

fuzz_test(
    name = "parsers_fuzz",
    srcs = ["parsers_fuzz.cc"],
    dictionary = "parsers.dict",
    deps = ["//tools/dunlin/serve:parsers"],
)
