load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "stress",
    srcs = ["stress.cc"],
    hdrs = ["stress.h"],
    deps = ["//lockfree:with_race_windows"],
)

[
    gtest(
        name = module + "_test",
        size = "small",
        srcs = [module + "_test.cc"],
        tags = ["tsan"],
        deps = [
            ":stress",
            "//lockfree:with_race_windows",
        ],
    )
    for module in [
        "circular_arena",
        "flag_set",
        "frame_table",
        "pool",
        "ring",
        "site_table",
    ]
]

sh_test(
    name = "handover_model_test",
    size = "small",
    srcs = ["handover_model_test.sh"],
    args = ["$(rootpath handover.pml)"],
    data = ["handover.pml"],
)
