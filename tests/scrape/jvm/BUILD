load("//tests/jvm:jvm_test.bzl", "jvm_test")

jvm_test(
    name = "jvm_test",
    data = ["//tests/jvm/programs:test_programs.jar"],
    deps = ["//tests/scrape:fetched"],
)
