load(":jvm_test.bzl", "jvm_test")

_PROGRAMS = ["//tests/jvm/programs"]

[
    jvm_test(
        name = theme + "_test",
        data = _PROGRAMS,
    )
    for theme in [
        "allocation",
        "cpu",
        "harmless",
        "java_stack",
        "limits",
        "names",
        "native_stack",
        "recording",
        "virtual_thread",
    ]
]

# A shard for each JDK.
jvm_test(
    name = "collectors_test",
    data = _PROGRAMS,
    shard_count = 5,
)

jvm_test(
    name = "usage_test",
    data = _PROGRAMS + ["//tools/build:install.sh"],
)
