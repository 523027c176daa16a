load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "events",
    srcs = glob(["*.java"]),
)

jvm_test(
    name = "counters_test",
    data = ["events.jar"],
    deps = ["//tests/control:running_jvm"],
)
