load("//tools/build:c.bzl", "gtest", "test_library")

package(default_testonly = True)

test_library(
    name = "scrape",
    srcs = ["scrape.cc"],
    hdrs = ["scrape.h"],
    visibility = ["//tests:__subpackages__"],
    deps = [
        "//tests/jvm/harness",
        "@jdks//:paths",
    ],
)

test_library(
    name = "scraper",
    srcs = ["scraper.cc"],
    hdrs = ["scraper.h"],
    deps = [
        ":scrape",
        "//tests/command:fixture",
        "//tools/dunlin/metrics",
    ],
)

gtest(
    name = "metrics_test",
    srcs = [
        "runs_test.cc",
        "values_test.cc",
    ],
    data = [
        "//tests/recording:memory_recording",
        "//tests/recording:requests_recording",
        "//tests/recording:timed_recording",
    ],
    deps = [
        ":scraper",
        "//agent/recording:format",
    ],
)
