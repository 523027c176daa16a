# The targets live in agent/, lockfree/, tools/, tests/ and bench/.

filegroup(
    name = "tidy_settings",
    srcs = [
        ".clang-tidy",
        "tests/.clang-tidy",
    ],
    visibility = ["//tools/build:__pkg__"],
)
