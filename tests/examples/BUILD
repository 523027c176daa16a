load("//tools/build:c.bzl", "gtest")

gtest(
    name = "fleet_test",
    srcs = ["fleet_test.cc"],
    data = [
        "//examples:kubernetes/sidecar.yaml",
        "//examples:systemd/dunlin-push.service",
        "//examples:systemd/dunlin-serve.service",
    ],
    deps = [
        "//tests/command:fixture",
        "//tests/serve:served",
    ],
)
