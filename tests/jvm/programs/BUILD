load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

filegroup(
    name = "programs",
    srcs = [
        "libbad_disk.so",
        "libfirst.so",
        "libmalloc_guard.so",
        "libnatives.so",
        "libother.so",
        "libstripped.so",
        "test_programs.jar",
    ],
    visibility = ["//tests:__subpackages__"],
)

java_jar(
    name = "test_programs",
    srcs = glob(["*.java"]),
    manifest = {
        "Can-Retransform-Classes": "true",
        "Premain-Class": "Retransform",
    },
    visibility = ["//tests:__subpackages__"],
)

# Every call keeps its frame, and only the unwind tables describe it.
_PLAIN_FRAMES = [
    "-fno-optimize-sibling-calls",
    "-fomit-frame-pointer",
]

c_binary(
    name = "libnatives.so",
    srcs = ["natives.c"],
    copts = _PLAIN_FRAMES + ["-Wno-unused-parameter"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

[
    c_binary(
        name = "lib%s.so" % name,
        srcs = ["plugin.c"],
        copts = _PLAIN_FRAMES,
        linkopts = linkopts,
        linkshared = True,
        local_defines = ['SPIN=\\"_ZN6plugin%d%sEi\\"' % (
            len(name),
            name,
        )],
    )
    for name, linkopts in [
        ("first", []),
        ("other", []),
        (
            "stripped",
            ["-s"],
        ),
    ]
]

[
    c_binary(
        name = "lib%s.so" % name,
        srcs = [name + ".c"],
        linkshared = True,
    )
    for name in [
        "bad_disk",
        "malloc_guard",
    ]
]
