load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

java_jar(
    name = "stand_in",
    srcs = ["programs/DunlinProbes.java"],
)

java_jar(
    name = "bytecode_programs",
    srcs = glob(
        ["programs/*.java"],
        exclude = ["programs/DunlinProbes.java"],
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
