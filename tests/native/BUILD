load("//tools/build:c.bzl", "c_binary", "gtest", "test_library")
load("//tools/build:fuzz.bzl", "fuzz_test")

FRAMELESS = [
    "-DREALIGN",
    "-fomit-frame-pointer",
]

# Each build of chain.c: its inner function's name, and its compiler and linker flags.
CHAINS = {
    "framed": (
        "inner_a",
        ["-DREALIGN"],
        [],
    ),
    "frameless": ("inner_a", FRAMELESS, []),
    "unaligned": (
        "inner_a",
        ["-fomit-frame-pointer"],
        [],
    ),
    "twin": ("inner_b", FRAMELESS, []),
    "no_id": (
        "inner_a",
        FRAMELESS,
        ["-Wl,--build-id=none"],
    ),
    "no_id_twin": (
        "inner_b",
        FRAMELESS,
        ["-Wl,--build-id=none"],
    ),
    "no_cfi": (
        "inner_a",
        ["-fno-asynchronous-unwind-tables"],
        ["-Wl,-Bsymbolic"],
    ),
    "stripped": (
        "inner_a",
        FRAMELESS,
        ["-s"],
    ),
}

[c_binary(
    name = "lib%s.so" % name,
    testonly = True,
    srcs = ["chain.c"],
    copts = copts + [
        "-DINNER=" + inner,
        "-fno-sanitize=all",
    ],
    linkopts = [
        "-Wl,--build-id",
        "-Wl,-z,lazy",
    ] + linkopts,
    linkshared = True,
) for name, (inner, copts, linkopts) in CHAINS.items()]

test_library(
    name = "harness",
    srcs = ["harness.cc"],
    hdrs = ["harness.h"],
    data = ["lib%s.so" % name for name in CHAINS],
    deps = [
        "//agent/native",
        "//agent/os",
    ],
)

cc_library(
    name = "probes",
    testonly = True,
    srcs = ["probes_x86_64.S"],
    linkstatic = True,
)

test_library(
    name = "step_cases",
    srcs = ["step_test.cc"],
    deps = [
        ":harness",
        ":probes",
    ],
    alwayslink = True,
)

gtest(
    name = "step_test",
    deps = [":step_cases"],
)

gtest(
    name = "step_by_kernel_test",
    env = {"READ_BY_KERNEL": "1"},
    deps = [":step_cases"],
)

gtest(
    name = "library_test",
    srcs = ["library_test.cc"],
    deps = [":harness"],
)

gtest(
    name = "churn_test",
    srcs = ["churn_test.cc"],
    tags = ["tsan"],
    deps = [":harness"],
)

[sh_test(
    name = name + "_jemalloc_test",
    srcs = ["with_jemalloc.sh"],
    args = ["$(rootpath :%s_test)" % name],
    data = [":%s_test" % name],
    tags = ["uninstrumented"],
) for name in [
    "churn",
    "library",
]]

gtest(
    name = "frame_map_test",
    srcs = ["frame_map_test.cc"],
    deps = [":harness"],
)

gtest(
    name = "symbols_test",
    srcs = ["symbols_test.cc"],
    deps = ["//agent/native"],
)

gtest(
    name = "demangle_test",
    srcs = ["demangle_test.cc"],
    deps = ["//agent/native"],
)

fuzz_test(
    name = "cfi_fuzz",
    srcs = ["cfi_fuzz.cc"],
    deps = ["//agent/native"],
)

fuzz_test(
    name = "elf_fuzz",
    srcs = ["elf_fuzz.cc"],
    corpus = [
        ":libframeless.so",
        ":libstripped.so",
    ],
    deps = ["//agent/native"],
)
