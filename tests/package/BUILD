load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "user",
    srcs = ["user.cc"],
    hdrs = ["user.h"],
    data = ["//tests/jvm/programs"],
    deps = ["//tests/jvm/harness"],
)

# These test what tools/dev makes outside Bazel, so tools/dev runs them, and no result is cached.
_RUN_BY_TOOLS_DEV = [
    "external",
    "manual",
]

gtest(
    name = "package_test",
    size = "large",
    srcs = [
        "documents_test.cc",
        "install_test.cc",
        "libraries_test.cc",
    ],
    tags = _RUN_BY_TOOLS_DEV,
    deps = [
        ":user",
        "@jdks//:paths",
    ],
)

gtest(
    name = "clone_test",
    size = "enormous",
    srcs = ["clone_test.cc"],
    tags = _RUN_BY_TOOLS_DEV,
    deps = [":user"],
)
