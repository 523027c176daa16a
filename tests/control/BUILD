load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")
load("//tools/build:java.bzl", "java_jar")

_BOTH_ENDS = [
    "//agent/control:channel",
    "//agent/control:client",
]

test_library(
    name = "channel_support",
    hdrs = ["channel_support.h"],
    deps = _BOTH_ENDS,
)

gtest(
    name = "channel_test",
    size = "small",
    srcs = ["channel_test.cc"],
    tags = ["tsan"],
    deps = [":channel_support"],
)

fuzz_test(
    name = "channel_fuzz",
    srcs = [
        "channel_fuzz.cc",
        "fuzz_input.h",
    ],
    deps = [":channel_support"],
)

[
    gtest(
        name = module + "_test",
        size = "small",
        srcs = [module + "_test.cc"],
        deps = [library],
    )
    for module, library in [
        ("launch", "//tools/dunlin/live"),
        ("answer", "//tools/dunlin/attach"),
    ]
]

fuzz_test(
    name = "launch_fuzz",
    srcs = [
        "fuzz_input.h",
        "launch_fuzz.cc",
    ],
    dictionary = "launch.dict",
    deps = ["//tools/dunlin/attach"],
)

java_jar(
    name = "server",
    testonly = True,
    srcs = ["Server.java"],
    visibility = ["//tests/wall:__pkg__"],
)

test_library(
    name = "running_jvm",
    srcs = ["running_jvm.cc"],
    hdrs = ["running_jvm.h"],
    visibility = ["//tests:__subpackages__"],
    deps = ["//tests/jvm/harness"],
)

[
    jvm_test(
        name = theme + "_test",
        data = ["server.jar"],
        deps = [
            ":channel_support",
            ":running_jvm",
        ],
    )
    for theme in [
        "attach",
        "check",
        "container",
        "refusal",
        "set",
        "trial",
    ]
]
