load("//tests/jvm:jvm_test.bzl", "jvm_test")
load("//tools/build:c.bzl", "gtest")
load("//tools/build:java.bzl", "java_jar")

package(default_testonly = True)

gtest(
    name = "core_test",
    size = "small",
    srcs = [
        "core_test.cc",
        "name_table_test.cc",
    ],
    tags = ["tsan"],
    deps = [
        "//agent/spans:core_with_race_windows",
        "//tests/lockfree:stress",
    ],
)

java_jar(
    name = "requests",
    srcs = ["Requests.java"],
)

jvm_test(
    name = "spans_test",
    data = ["requests.jar"],
    deps = [
        "//agent/recording:reader",
        "//lockfree:log_buckets",
        "//tests/control:running_jvm",
    ],
)
