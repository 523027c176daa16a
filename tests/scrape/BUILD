load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "fetched",
    srcs = ["fetched.cc"],
    hdrs = ["fetched.h"],
    visibility = ["//tests/scrape/jvm:__pkg__"],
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
