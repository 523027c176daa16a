load("//tools/build:jars.bzl", "maven_jar")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

_PARTS = [
    "api",
    "common",
    "context",
    "sdk-common",
    "sdk-trace",
]

genrule(
    name = "opentelemetry",
    outs = [part + ".jar" for part in _PARTS],
    cmd = " && ".join([
        "cp '%s' $(RULEDIR)/%s.jar" % (
            maven_jar("opentelemetry-" + part),
            part,
        )
        for part in _PARTS
    ]),
)

java_jar(
    name = "traced_shop",
    srcs = glob(["*.java"]),
    visibility = ["//tests/api:__pkg__"],
    deps = [
        ":opentelemetry",
        "//tools/api:dunlin-api.jar",
    ],
)
