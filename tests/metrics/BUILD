load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest", "test_library")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

test_library(
    name = "scrape",
    srcs = ["scrape.cc"],
    hdrs = ["scrape.h"],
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

java_jar(
    name = "programs",
    srcs = ["Shop.java"],
    deps = ["//tools/api:dunlin-api.jar"],
)

jvm_test(
    name = "prometheus_test",
    data = [
        ":programs",
        "//examples/grafana:dunlin.json",
    ],
    deps = [
        ":scrape",
        "//tests/serve:served",
    ],
)
