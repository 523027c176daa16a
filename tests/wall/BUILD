load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "programs",
    srcs = glob(["*.java"]),
    deps = ["//tests/jvm/programs:test_programs"],
)

jvm_test(
    name = "wall_test",
    data = [
        "programs.jar",
        "//tests/control:server.jar",
        "//tests/jvm/programs",
    ],
    deps = ["//tests/control:running_jvm"],
)

gtest(
    name = "books_test",
    size = "small",
    srcs = ["books_test.cc"],
    tags = ["tsan"],
    deps = ["//agent/wall:books"],
)
