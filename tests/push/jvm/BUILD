load("//tests/jvm:jvm_test.bzl", "jvm_test")

jvm_test(
    name = "fleet_test",
    data = ["//tests/jvm/programs"],
    deps = ["//tests/push:backend"],
)
