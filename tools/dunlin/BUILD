load("//tools/build:c.bzl", "c_binary")

c_binary(
    name = "dunlin",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    # An installed copy brings its libraries along.
    linkopts = ["-Wl,-rpath,$$ORIGIN/../lib"],
    visibility = ["//visibility:public"],
    deps = [
        "//agent/options",
        "//agent/recording:excerpt",
        "//agent/recording:folder",
        "//tools/dunlin/attach",
        "//tools/dunlin/check",
        "//tools/dunlin/compare",
        "//tools/dunlin/formats",
        "//tools/dunlin/info",
        "//tools/dunlin/leaks",
        "//tools/dunlin/live",
        "//tools/dunlin/overhead",
        "//tools/dunlin/page",
        "//tools/dunlin/push",
        "//tools/dunlin/query",
        "//tools/dunlin/run",
        "//tools/dunlin/serve",
        "//tools/dunlin/support",
        "//tools/dunlin/top",
        "//tools/dunlin/views",
    ],
)
