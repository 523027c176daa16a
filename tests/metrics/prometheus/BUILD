load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "programs",
    srcs = ["Shop.java"],
    deps = ["//tools/api:dunlin-api.jar"],
)

jvm_test(
    name = "prometheus_test",
    data = [
        ":programs",
        "//examples/grafana:dunlin.json",
    ],
    deps = [
        "//tests/metrics:scrape",
        "//tests/serve:served",
    ],
)
