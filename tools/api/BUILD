load("@jdks//:paths.bzl", "BUILD_JDK")
load("//tools/build:java.bzl", "java_jar")

_SOURCES = glob(["dunlin/api/*.java"])

java_jar(
    name = "dunlin-api",
    srcs = _SOURCES,
    manifest = {"Automatic-Module-Name": "dunlin.api"},
    visibility = ["//visibility:public"],
)

# Where an IDE finds the Javadoc.
genrule(
    name = "sources",
    srcs = _SOURCES,
    outs = ["dunlin-api-sources.jar"],
    cmd = "jar=$$PWD/$@; cd tools/api; '%s/bin/jar' cf \"$$jar\" dunlin/api/*.java" % BUILD_JDK,
)
