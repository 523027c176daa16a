load("//tools/build:c.bzl", "gtest")
load("//tools/build:fuzz.bzl", "fuzz_test")

gtest(
    name = "java_names_test",
    srcs = ["java_names_test.cc"],
    deps = ["//agent/stack"],
)

fuzz_test(
    name = "java_names_fuzz",
    srcs = ["java_names_fuzz.cc"],
    deps = ["//agent/stack"],
)

gtest(
    name = "ledger_test",
    srcs = ["ledger_test.cc"],
    deps = ["//agent/cpu"],
)

gtest(
    name = "handler_test",
    srcs = ["handler_test.cc"],
    deps = ["//agent/cpu"],
)

gtest(
    name = "registry_test",
    srcs = ["registry_test.cc"],
    tags = ["tsan"],
    deps = ["//agent/threads"],
)

gtest(
    name = "weight_test",
    srcs = ["weight_test.cc"],
    deps = ["//agent/alloc"],
)

gtest(
    name = "budget_test",
    srcs = ["budget_test.cc"],
    deps = ["//agent/budget"],
)

gtest(
    name = "gate_test",
    srcs = ["gate_test.cc"],
    tags = ["tsan"],
    deps = ["//agent/threads"],
)

gtest(
    name = "frame_sizes_test",
    srcs = ["frame_sizes_test.cc"],
    deps = ["//agent/hotspot"],
)

gtest(
    name = "pause_log_test",
    srcs = ["pause_log_test.cc"],
    tags = ["tsan"],
    deps = ["//agent/jvm"],
)
