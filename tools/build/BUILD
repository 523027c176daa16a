load(":c.bzl", "TEST_FLAGS")
load(":precompiled.bzl", "precompiled_header")

package(default_visibility = ["//visibility:public"])

exports_files([
    "install.sh",
    "run_fuzzer.sh",
])

config_setting(
    name = "fuzzing",
    define_values = {"fuzzing": "true"},
)

sh_binary(
    name = "without_aslr",
    srcs = ["without_aslr.sh"],
)

# No platform has this value, so Bazel skips a target that asks for it. The stock
# @platforms//:incompatible would need a download.
constraint_setting(name = "requirement")

constraint_value(
    name = "fuzzing_only",
    constraint_setting = ":requirement",
)

config_setting(
    name = "gcc",
    flag_values = {"@bazel_tools//tools/cpp:compiler": "gcc"},
    visibility = ["//agent:__subpackages__"],
)

precompiled_header(
    name = "test_prefix",
    testonly = True,
    copts = TEST_FLAGS,
    includes = [
        # C++23's lets tests include C headers that hold atomics.
        "stdatomic.h",
        "gtest/gtest.h",
        "algorithm",
        "chrono",
        "filesystem",
        "fstream",
        "functional",
        "map",
        "random",
        "thread",
    ],
    visibility = ["//visibility:public"],
)
