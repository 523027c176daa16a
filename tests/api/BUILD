load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "programs",
    srcs = glob(["*.java"]),
    deps = ["//tools/api:dunlin-api.jar"],
)

jvm_test(
    name = "api_test",
    data = [
        ":programs",
        "//examples/opentelemetry:traced_shop",
    ],
    deps = [
        "//agent/recording:reader",
        "//tests/control:running_jvm",
    ],
)
