load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "fetched",
    srcs = ["fetched.cc"],
    hdrs = ["fetched.h"],
    deps = [
        "//tests/serve:served",
        "@jdks//:paths",
    ],
)

gtest(
    name = "scrape_test",
    srcs = ["scrape_test.cc"],
    deps = [
        ":fetched",
        "//tests/command:fixture",
    ],
)

gtest(
    name = "piles_test",
    size = "small",
    srcs = ["piles_test.cc"],
    deps = ["//tools/dunlin/scrape"],
)

jvm_test(
    name = "jvm_test",
    data = ["//tests/jvm/programs:test_programs.jar"],
    deps = [":fetched"],
)
