load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "jobs",
    srcs = ["Job.java"],
)

gtest(
    name = "statistics_test",
    size = "small",
    srcs = ["statistics_test.cc"],
    deps = ["//tools/dunlin/overhead:statistics"],
)

jvm_test(
    name = "overhead_test",
    data = ["jobs.jar"],
    linkopts = ["-lgmock"],
    shard_count = 2,
)
