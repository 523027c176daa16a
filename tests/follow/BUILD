load("//tools/build:c.bzl", "gtest")

gtest(
    name = "trail_test",
    srcs = ["trail_test.cc"],
    deps = [
        "//agent/recording:format",
        "//tests/recording:support",
        "//tools/dunlin/follow",
    ],
)
