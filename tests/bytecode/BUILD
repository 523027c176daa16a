load("@jdks//:paths.bzl", "BUILD_JDK")
load("//tools/build:c.bzl", "c_binary", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")
load("//tools/build:jars.bzl", "maven_jar")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "stand_in",
    srcs = glob(["programs/Dunlin*.java"]),
)

java_jar(
    name = "bytecode_programs",
    srcs = glob(
        ["programs/**/*.java"],
        exclude = ["programs/Dunlin*.java"],
    ),
    deps = ["stand_in.jar"],
)

c_binary(
    name = "librewriting_agent.so",
    srcs = ["rewriting_agent.c"],
    copts = ["-Wno-unused-parameter"],
    linkshared = True,
    deps = [
        "//agent/bytecode",
        "@jdks//:jvmti",
    ],
)

genrule(
    name = "compiled_samples",
    srcs = ["bytecode_programs.jar"],
    outs = [
        "Child.class",
        "Exceptions.class",
        "Shapes.class",
    ],
    cmd = """
        jar=$$PWD/$< out=$$PWD/$(RULEDIR) classes=$$(mktemp -d)
        trap 'rm -r "$$classes"' EXIT
        cd "$$classes"
        '%s/bin/jar' -J-XX:TieredStopAtLevel=1 xf "$$jar" sample
        cp sample/Exceptions.class sample/Shapes.class "$$out"
        cp sample/Constructors?Child.class "$$out/Child.class"
    """ % BUILD_JDK,
)

test_library(
    name = "crafted",
    srcs = [
        "class_builder.cc",
        "crafted.cc",
    ],
    hdrs = [
        "class_builder.h",
        "crafted.h",
    ],
)

test_library(
    name = "rewriting",
    srcs = ["rewriting.cc"],
    hdrs = ["rewriting.h"],
    deps = ["//agent/bytecode"],
)

gtest(
    name = "rewrite_test",
    srcs = ["rewrite_test.cc"],
    data = [":compiled_samples"],
    linkopts = ["-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc"],
    deps = [
        ":crafted",
        ":rewriting",
    ],
)

fuzz_test(
    name = "rewrite_fuzz",
    srcs = ["rewrite_fuzz.cc"],
    corpus = [":compiled_samples"],
    deps = [":rewriting"],
)

# Not a jvm_test, which would wait for the agent and the command.
gtest(
    name = "jvm_test",
    size = "large",
    srcs = ["jvm_test.cc"],
    data = [
        "bytecode_programs.jar",
        "librewriting_agent.so",
        "stand_in.jar",
    ],
    env = {
        "H2_JAR": maven_jar("h2"),
        "KOTLIN_JAR": maven_jar("kotlin-stdlib"),
        "LUCENE_JAR": maven_jar("lucene-core"),
        "SCALA_JAR": maven_jar("scala-library"),
    },
    tags = ["jvm"],
    deps = [
        ":crafted",
        "//agent/bytecode",
        "//tests/jvm/harness",
    ],
)
