load("//tests/jvm:jvm_test.bzl", "jvm_test")

jvm_test(
    name = "exact_test",
    srcs = [
        "exact_support.cc",
        "exact_support.h",
        "exact_test.cc",
    ],
    data = ["//tests/timing/exact_programs:programs"],
)
