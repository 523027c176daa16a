load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(
    default_testonly = True,
    default_visibility = ["//tests/leaks:__pkg__"],
)

java_jar(
    name = "growing",
    srcs = ["Growing.java"],
)

c_binary(
    name = "libgrowing.so",
    srcs = ["growing.c"],
    copts = ["-Wno-unused-parameter"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)
