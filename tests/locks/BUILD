load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "waiters",
    srcs = glob(["*.java"]),
)

jvm_test(
    name = "locks_test",
    data = [
        "waiters.jar",
        "//tests/switching:libbytecodes.so",
    ],
    deps = ["//tests/control:running_jvm"],
)

gtest(
    name = "waits_test",
    size = "small",
    srcs = ["waits_test.cc"],
    tags = ["tsan"],
    deps = [
        "//agent/locks:tables_with_race_windows",
        "//tests/lockfree:stress",
    ],
)
