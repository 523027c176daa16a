load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

filegroup(
    name = "programs",
    srcs = [
        "fault_programs.jar",
        "libstepped_clock.so",
        "libtrouble.so",
        "shared_programs.jar",
    ],
    visibility = ["//tests/faults:__pkg__"],
)

# Work and the other common programs, beside the jar whose manifest names them.
genrule(
    name = "copy_shared_programs",
    srcs = ["//tests/jvm/programs"],
    outs = ["shared_programs.jar"],
    cmd = "for file in $(SRCS); do [[ $$file != *.jar ]] || cp $$file $@; done",
)

java_jar(
    name = "fault_programs",
    srcs = glob(["*.java"]),
    manifest = {
        "Can-Retransform-Classes": "true",
        "Class-Path": "shared_programs.jar",
        "Premain-Class": "Rewriter",
    },
    deps = ["shared_programs.jar"],
)

[
    c_binary(
        name = "lib%s.so" % name,
        srcs = [name + ".c"],
        copts = ["-Wno-unused-parameter"],
        linkshared = True,
        deps = ["@jdks//:jvmti"],
    )
    for name in [
        "stepped_clock",
        "trouble",
    ]
]
