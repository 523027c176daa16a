load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

filegroup(
    name = "programs",
    srcs = [
        "exact_programs.jar",
        "java25_programs.jar",
        "//tests/jvm/programs",
    ],
    visibility = ["//tests/timing:__pkg__"],
)

_FOR_JAVA_25 = ["Prologues.java"]

java_jar(
    name = "exact_programs",
    srcs = glob(
        ["*.java"],
        exclude = _FOR_JAVA_25,
    ),
    deps = ["//tests/jvm/programs:test_programs.jar"],
)

java_jar(
    name = "java25_programs",
    srcs = _FOR_JAVA_25,
    release = 25,
)
