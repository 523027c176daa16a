load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:jars.bzl", "maven_jar")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "programs",
    srcs = glob(["*.java"]),
)

jvm_test(
    name = "latency_test",
    data = ["programs.jar"],
    env = {"HDR_HISTOGRAM": maven_jar("HdrHistogram")},
    deps = [
        "//agent/recording:reader",
        "//agent/stalls:throttling",
    ],
)
