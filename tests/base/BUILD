load("//tools/build:c.bzl", "gtest")

[gtest(
    name = name + "_test",
    srcs = [name + "_test.cc"],
    deps = ["//agent/base"],
) for name in [
    "allowance",
    "buffer",
    "id_map",
    "text",
]]
