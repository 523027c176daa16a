load("//tests/jvm:jvm_test.bzl", "jvm_test")

jvm_test(
    name = "collector_test",
    data = ["//tests/jvm/programs"],
    linkopts = ["-lgmock"],
    deps = [
        "//tests/otlp:decoded",
        "@jdks//:paths",
    ],
)
