load("//tools/build:c.bzl", "c_library")

_PARSERS = [
    "address",
    "parameters",
    "token",
]

c_library(
    name = "parsers",
    srcs = [name + ".c" for name in _PARSERS],
    hdrs = [name + ".h" for name in _PARSERS],
    linkopts = [
        "-levent_extra",
        "-levent_core",
    ],
    visibility = ["//tests/serve:__pkg__"],
    deps = [
        "//agent/options",
        "//tools/dunlin/query",
        "//tools/dunlin/support",
    ],
)

c_library(
    name = "serve",
    srcs = glob(
        ["*.c"],
        exclude = [name + ".c" for name in _PARSERS],
    ),
    hdrs = glob(
        ["*.h"],
        exclude = [name + ".h" for name in _PARSERS],
    ),
    linkopts = ["-lz"],
    visibility = ["//tools/dunlin:__pkg__"],
    deps = [
        ":parsers",
        "//agent/os",
        "//tools/dunlin/follow",
        "//tools/dunlin/metrics",
        "//tools/dunlin/page",
        "//tools/dunlin/scrape",
    ],
)
