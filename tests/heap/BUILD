load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "programs",
    srcs = glob(["*.java"]),
)

c_binary(
    name = "libmakers.so",
    srcs = ["makers.c"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

jvm_test(
    name = "heap_test",
    data = [
        "libmakers.so",
        "programs.jar",
    ],
    deps = ["//tests/control:running_jvm"],
)
