load("//tools/build:c.bzl", "gtest", "test_library")

test_library(
    name = "stress",
    srcs = ["stress.cc"],
    hdrs = ["stress.h"],
    visibility = [
        "//tests/calls:__pkg__",
        "//tests/locks:__pkg__",
        "//tests/nativemem:__pkg__",
        "//tests/spans:__pkg__",
    ],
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
        "count_table",
        "flag_set",
        "frame_table",
        "pool",
        "ring",
        "site_table",
    ]
]

[
    sh_test(
        name = model + "_model_test",
        size = "small",
        srcs = ["model_test.sh"],
        args = ["$(rootpath %s.pml)" % model] + faults,
        data = [model + ".pml"],
        tags = ["uninstrumented"],
    )
    for model, faults in {
        "handover": [
            "OWNER_DOES_NOT_MARK",
            "MERGER_DOES_NOT_COMPARE",
        ],
        "light_handover": [
            "NO_BARRIER",
            "COLLECTOR_DOES_NOT_WAIT",
        ],
    }.items()
]
