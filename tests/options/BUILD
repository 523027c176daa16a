load("//tools/build:c.bzl", "gtest")
load("//tools/build:fuzz.bzl", "fuzz_test")

[
    gtest(
        name = module + "_test",
        size = "small",
        srcs = [module + "_test.cc"],
        deps = ["//agent/options"],
    )
    for module in [
        "options",
        "units",
    ]
]

fuzz_test(
    name = "options_fuzz",
    srcs = ["options_fuzz.cc"],
    dictionary = "options.dict",
    deps = ["//agent/options"],
)
