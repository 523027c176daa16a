load("//tests/jvm:jvm_test.bzl", "jvm_test")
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

jvm_test(
    name = "fleet_test",
    data = ["//tests/jvm/programs"],
    deps = [":backend"],
)

fuzz_test(
    name = "push_fuzz",
    srcs = ["push_fuzz.cc"],
    dictionary = "push.dict",
    deps = ["//tools/dunlin/push"],
)
