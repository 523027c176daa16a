load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "walker_programs",
    srcs = glob(["*.java"]),
)

c_binary(
    name = "libwalker_probe.so",
    srcs = [
        "compare.c",
        "corrupt.c",
    ],
    copts = ["-Wno-unused-parameter"],
    linkshared = True,
    deps = [
        "//agent/hotspot",
        "//agent/native",
        "//agent/os",
    ],
)

c_binary(
    name = "libodd_jvm.so",
    srcs = ["odd_jvm.c"],
    copts = ["-Wno-unused-parameter"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

jvm_test(
    name = "walker_test",
    data = [
        "libodd_jvm.so",
        "libwalker_probe.so",
        "walker_programs.jar",
    ],
)
