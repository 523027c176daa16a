workspace(name = "dunlin")

# Bazel's built-in rules load these three. Local stand-ins keep the build free of downloads.
local_repository(
    name = "rules_cc",
    path = "tools/build/shims/rules_cc",
)

local_repository(
    name = "rules_python",
    path = "tools/build/shims/rules_python",
)

local_repository(
    name = "bazel_skylib",
    path = "tools/build/shims/bazel_skylib",
)

load("//tools/build:jdks.bzl", "jdks")

jdks(name = "jdks")
