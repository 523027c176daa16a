load("//tools/build:c.bzl", "gtest")
load("//tools/build:jars.bzl", "maven_jar")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

_JMC_PARTS = [
    "common",
    "flightrecorder",
]

genrule(
    name = "jmc",
    outs = [part + ".jar" for part in _JMC_PARTS],
    cmd = " && ".join([
        "cp '%s' $(RULEDIR)/%s.jar" % (
            maven_jar(part),
            part,
        )
        for part in _JMC_PARTS
    ]),
)

java_jar(
    name = "readers",
    srcs = glob(["*.java"]),
    release = 17,
    deps = [":jmc"],
)

gtest(
    name = "exports_test",
    srcs = [
        "jfr_test.cc",
        "made_up.h",
        "sums_test.cc",
    ],
    data = [
        "read_speedscope.mjs",
        ":readers",
        "//tests/recording:memory_recording",
        "//tests/recording:requests_recording",
        "//tests/recording:timed_recording",
    ],
    env = {"CONVERTER": maven_jar("jfr-converter")},
    tags = ["uninstrumented"],
    deps = ["//tests/command:fixture"],
)
