load("@jdks//:paths.bzl", "BUILD_JDK")
load("//tools/build:c.bzl", "c_binary")
load("//tools/build:java.bzl", "java_jar")

java_jar(
    name = "harness",
    srcs = glob(["harness/*.java"]),
    manifest = {"Main-Class": "harness.Main"},
    release = 21,
)

java_jar(
    name = "harness_checks",
    testonly = True,
    srcs = ["tests/ScoreboardTest.java"],
    release = 21,
    deps = [":harness.jar"],
)

sh_test(
    name = "scoreboard_test",
    srcs = ["tests/scoreboard_test.sh"],
    args = [
        "$(rootpath :harness.jar)",
        "$(rootpath :harness_checks.jar)",
    ],
    data = [
        ":harness.jar",
        ":harness_checks.jar",
    ],
    env = {"JDK": BUILD_JDK},
    tags = ["uninstrumented"],
)

java_jar(
    name = "workloads",
    srcs = glob(["workloads/*.java"]),
    release = 21,
    deps = ["//tools/api:dunlin-api.jar"],
)

c_binary(
    name = "measure",
    srcs = ["native/measure.c"],
)

c_binary(
    name = "libhandler_timer.so",
    srcs = ["native/handler_timer.c"],
    linkopts = ["-ldl"],
    linkshared = True,
)

c_binary(
    name = "libempty_agent.so",
    srcs = ["native/empty_agent.c"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

c_binary(
    name = "libmalloc_pairs.so",
    srcs = ["native/malloc_pairs.c"],
    linkshared = True,
    deps = ["@jdks//:jvmti"],
)

c_binary(
    name = "site_hit",
    srcs = [
        "native/locked_table.c",
        "native/locked_table.h",
        "native/site_hit.c",
    ],
    linkopts = ["-pthread"],
    deps = ["//lockfree:site_table"],
)

c_binary(
    name = "busy_service",
    srcs = ["native/busy_service.c"],
    linkopts = ["-lm"],
    deps = [
        "//agent/recording:recorder",
        "//lockfree:log_buckets",
    ],
)

c_binary(
    name = "mirror",
    srcs = ["native/mirror.c"],
    deps = ["//agent/recording:format"],
)
