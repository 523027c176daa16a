load("//tools/build:jars.bzl", "maven_jars")
load("//tools/build:java.bzl", "java_jar")

maven_jars(
    name = "jmh",
    jars = ["jmh-core"],
    visibility = ["//tests/jmh:__pkg__"],
)

java_jar(
    name = "dunlin-jmh",
    srcs = glob(["**/*.java"]),
    services = {"org.openjdk.jmh.profile.Profiler": "dunlin.jmh.DunlinProfiler"},
    visibility = ["//tests/jmh:__pkg__"],
    deps = [":jmh"],
)
