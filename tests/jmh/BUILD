load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:jars.bzl", "maven_jars")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

maven_jars(
    name = "libraries",
    jars = [
        "commons-math3",
        "jmh-generator-annprocess",
        "jopt-simple",
    ],
)

java_jar(
    name = "benchmarks",
    srcs = glob(["known/*.java"]),
    processor = "org.openjdk.jmh.generators.BenchmarkProcessor",
    deps = [
        ":libraries",
        "//tools/jmh",
    ],
)

jvm_test(
    name = "jmh_test",
    srcs = glob([
        "*.cc",
        "*.h",
    ]),
    data = [
        ":benchmarks",
        "//tools/jmh:dunlin-jmh",
    ],
)
