"""C and GoogleTest targets with the project's flags."""

_WARNINGS = ["-Wall", "-Wextra", "-Werror"]

_C_FLAGS = _WARNINGS + ["-std=c11", "-D_GNU_SOURCE", "-Wshadow", "-fvisibility=hidden"]

# For code that runs in each timed call. Skylake and its heirs decode a jump slowly when it crosses a
# 32-byte boundary.
HOT_PATH_FLAGS = ["-fomit-frame-pointer"] + select({
    "//tools/build:gcc": ["-Wa,-mbranches-within-32B-boundaries"],
    "//conditions:default": [],
})

# A test's own code needs only its buffers guarded. Full instrumentation doubles the time to build it.
TEST_FLAGS = _WARNINGS + ["-std=c++2b", "-O0", "-g1"] + select({
    "//tools/build:fuzzing": [
        "-fno-sanitize=undefined,fuzzer-no-link",
        "-fno-sanitize-address-use-after-scope",
        "-fsanitize-address-outline-instrumentation",
        "-fsanitize-address-use-after-return=never",
    ],
    "//conditions:default": [],
})

TEST_PREFIX = "$(BINDIR)/tools/build/test_prefix.h"

def c_library(name, copts = [], **kwargs):
    native.cc_library(name = name, copts = _C_FLAGS + copts, linkstatic = True, **kwargs)

def c_binary(name, copts = [], **kwargs):
    native.cc_binary(name = name, copts = _C_FLAGS + copts, **kwargs)

def test_library(name, deps = [], **kwargs):
    native.cc_library(
        name = name,
        copts = TEST_FLAGS + ["-include", TEST_PREFIX],
        deps = deps + ["//tools/build:test_prefix"],
        linkstatic = True,
        testonly = True,
        **kwargs
    )

def gtest(name, deps = [], linkopts = [], **kwargs):
    native.cc_test(
        name = name,
        copts = TEST_FLAGS + ["-include", TEST_PREFIX],
        deps = deps + ["//tools/build:test_prefix"],
        linkopts = linkopts + ["-lgtest_main", "-lgtest", "-pthread"],
        linkstatic = True,
        **kwargs
    )
