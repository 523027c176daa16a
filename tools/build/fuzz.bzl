"""libFuzzer targets. They run under --config=fuzz and are skipped otherwise."""

load(":c.bzl", "TEST_FLAGS")

_ONLY_WHEN_FUZZING = select({
    "//tools/build:fuzzing": [],
    "//conditions:default": ["//tools/build:fuzzing_only"],
})

# The fuzzer must also find its way through its own entry's checks.
_COVERAGE = select({
    "//tools/build:fuzzing": ["-fsanitize=fuzzer-no-link"],
    "//conditions:default": [],
})

def fuzz_test(name, srcs, deps, corpus = [], dictionary = None):
    """A short, seeded run of a fuzzer. --test_arg=-max_total_time=600 makes it a long one.

    Args:
      name: the test's name.
      srcs: sources that define LLVMFuzzerTestOneInput.
      deps: the libraries under test.
      corpus: files to start from.
      dictionary: a file of tokens in libFuzzer's format.
    """
    native.cc_library(
        name = name + "_entry",
        testonly = True,
        srcs = srcs,
        copts = TEST_FLAGS + ["-include", "stdatomic.h"] + _COVERAGE,
        linkstatic = True,
        deps = deps,
        alwayslink = True,
    )
    native.cc_binary(
        name = name + "_binary",
        testonly = True,
        linkopts = ["-fsanitize=fuzzer"],
        target_compatible_with = _ONLY_WHEN_FUZZING,
        deps = [name + "_entry"],
    )
    dictionaries = [dictionary] if dictionary else []
    native.sh_test(
        name = name,
        srcs = ["//tools/build:run_fuzzer.sh"],
        args = ["$(rootpath %s_binary)" % name] +
               ["-dict=$(rootpath %s)" % file for file in dictionaries] +
               ["$(rootpaths %s)" % files for files in corpus],
        data = [name + "_binary"] + dictionaries + corpus,
        tags = ["fuzz"],
    )
