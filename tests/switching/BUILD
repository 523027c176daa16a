load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "c_binary", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")
load("//tools/build:jars.bzl", "maven_jar")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

_SOURCES = glob(["programs/**/*.java"])

java_jar(
    name = "shopkeeper",
    srcs = _SOURCES,
    manifest = {
        "Agent-Class": "Rival",
        "Can-Redefine-Classes": "true",
        "Can-Retransform-Classes": "true",
        "Premain-Class": "Rival",
    },
)

c_binary(
    name = "libbytecodes.so",
    srcs = ["programs/bytecodes.c"],
    linkshared = True,
    visibility = ["//tests/locks:__pkg__"],
    deps = ["@jdks//:jvmti"],
)

jvm_test(
    name = "switching_test",
    data = _SOURCES + [
        "libbytecodes.so",
        "shopkeeper.jar",
    ],
    env = {
        "KOTLIN_JAR": maven_jar("kotlin-stdlib"),
        "SCALA_JAR": maven_jar("scala-library"),
    },
    deps = ["//tests/control:running_jvm"],
)

test_library(
    name = "reference",
    hdrs = ["reference.h"],
    deps = ["//agent/timing:choice"],
)

gtest(
    name = "choice_test",
    size = "small",
    srcs = ["choice_test.cc"],
    tags = ["tsan"],
    deps = [
        ":reference",
        "//agent/budget",
    ],
)

fuzz_test(
    name = "patterns_fuzz",
    srcs = ["patterns_fuzz.cc"],
    dictionary = "patterns.dict",
    deps = [":reference"],
)
