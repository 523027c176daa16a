"""Tests that start JVMs with the agent."""

load("//tools/build:c.bzl", "gtest")

def jvm_test(name, data = [], deps = [], **kwargs):
    """A GoogleTest, by default from NAME.cc, with the harness, the agent and the command."""
    gtest(
        name = name,
        srcs = kwargs.pop("srcs", [name + ".cc"]),
        data = data + ["//agent:libdunlin.so", "//tools/dunlin"],
        deps = deps + ["//tests/jvm/harness"],
        size = "large",
        tags = ["jvm"],
        **kwargs
    )
