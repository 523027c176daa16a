load("//tools/viewer:node.bzl", "NODE_ENV")

sh_test(
    name = "viewer_test",
    srcs = ["viewer_test.sh"],
    args = ["$(rootpath //tools/dunlin)"],
    data = glob(["*.mjs"]) + [
        "//tests/recording:memory_recording",
        "//tests/recording:requests_recording",
        "//tests/recording:timed_recording",
        "//tools/dunlin",
    ],
    env = NODE_ENV,
    tags = ["uninstrumented"],
)
