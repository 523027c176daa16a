load("//tools/build:c.bzl", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")

test_library(
    name = "backend",
    srcs = [
        "backend.cc",
        "decoding.cc",
        "server.cc",
    ],
    hdrs = [
        "backend.h",
        "decoding.h",
        "server.h",
    ],
    linkopts = [
        "-lssl",
        "-lcrypto",
        "-lz",
    ],
    visibility = ["//tests/push/jvm:__pkg__"],
    deps = ["//tests/jvm/harness"],
)

gtest(
    name = "push_test",
    srcs = [
        "content_test.cc",
        "outage_test.cc",
        "push_fixture.h",
        "secrets_test.cc",
        "state_test.cc",
    ],
    # Most of its time is spent waiting.
    shard_count = 3,
    deps = [
        ":backend",
        "//tests/command:fixture",
    ],
)

gtest(
    name = "parts_test",
    size = "small",
    srcs = ["parts_test.cc"],
    deps = ["//tools/dunlin/push"],
)

fuzz_test(
    name = "push_fuzz",
    srcs = ["push_fuzz.cc"],
    dictionary = "push.dict",
    deps = ["//tools/dunlin/push"],
)
