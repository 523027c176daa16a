load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

_PLUGINS = {
    "bystander": "bystander",
    "first_leak": "first",
    "other_leak": "other",
}

filegroup(
    name = "programs",
    srcs = [
        "launcher",
        "libleaky.so",
        "libown_allocator.so",
        "native_programs.jar",
    ] + ["lib%s.so" % name for name in _PLUGINS],
    visibility = ["//tests:__subpackages__"],
)

java_jar(
    name = "native_programs",
    srcs = glob(["*.java"]),
    visibility = ["//tests:__subpackages__"],
)

# Every call is made as it is written, and keeps its frame.
_AS_WRITTEN = [
    "-O1",
    "-fno-builtin",
    "-fno-optimize-sibling-calls",
]

# Its calls are bound on first use, and the plugins' when they are loaded.
c_binary(
    name = "libleaky.so",
    srcs = ["leaky.c"],
    copts = _AS_WRITTEN + ["-Wno-unused-parameter"],
    linkopts = [
        "-Wl,-z,lazy,-rpath,$$ORIGIN",
        "-lstdc++",
    ],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

c_binary(
    name = "libown_allocator.so",
    srcs = ["own_allocator.c"],
    copts = _AS_WRITTEN,
    linkopts = ["-Wl,-z,lazy"],
    linkshared = True,
)

c_binary(
    name = "launcher",
    srcs = ["launcher.c"],
    copts = ["-fno-pic"],
    linkopts = ["-no-pie"],
    deps = ["@jdks//:jvmti"],
)

[
    c_binary(
        name = "lib%s.so" % name,
        srcs = ["plugin.c"],
        copts = _AS_WRITTEN + ["-fno-plt"],
        linkopts = ["-Wl,-z,relro,-z,now"],
        linkshared = True,
        local_defines = ["LEAK=leak_of_" + function],
    )
    for name, function in _PLUGINS.items()
]
