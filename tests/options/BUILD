load("//tools/build:c.bzl", "gtest")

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
