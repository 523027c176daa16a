load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")

jvm_test(
    name = "nativemem_test",
    data = [
        "//tests/jvm/programs",
        "//tests/nativemem/programs",
    ],
)

gtest(
    name = "tables_test",
    size = "small",
    srcs = ["tables_test.cc"],
    tags = ["tsan"],
    deps = [
        "//agent/nativemem:tables_with_race_windows",
        "//tests/lockfree:stress",
    ],
)
