load("//tools/build:c.bzl", "c_library")

_USERS = [
    "//agent:__subpackages__",
    "//bench:__subpackages__",
    "//tests:__subpackages__",
]

# Linked dynamically: liburcu is LGPL.
_LIBURCU = [
    "-lurcu-cds",
    "-lurcu-mb",
]

c_library(
    name = "checking",
    hdrs = ["checking.h"],
    visibility = [
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
    ],
)

c_library(
    name = "pages",
    srcs = ["pages.c"],
    hdrs = ["pages.h"],
    visibility = _USERS,
)

c_library(
    name = "handover",
    hdrs = ["handover.h"],
    deps = [":checking"],
)

c_library(
    name = "rcu",
    hdrs = ["rcu.h"],
    linkopts = _LIBURCU,
    deps = [":checking"],
)

c_library(
    name = "circular_arena",
    srcs = ["circular_arena.c"],
    hdrs = ["circular_arena.h"],
    deps = [":checking"],
)

c_library(
    name = "pool",
    srcs = ["pool.c"],
    hdrs = ["pool.h"],
    visibility = _USERS,
    deps = [
        ":checking",
        ":pages",
    ],
)

c_library(
    name = "flag_set",
    srcs = ["flag_set.c"],
    hdrs = ["flag_set.h"],
    visibility = _USERS,
    deps = [
        ":checking",
        ":pages",
    ],
)

c_library(
    name = "frame_table",
    srcs = ["frame_table.c"],
    hdrs = ["frame_table.h"],
    visibility = _USERS,
    deps = [
        ":handover",
        ":pool",
    ],
)

c_library(
    name = "ring",
    srcs = ["ring.c"],
    hdrs = ["ring.h"],
    visibility = _USERS,
    deps = [
        ":checking",
        ":handover",
        ":pool",
    ],
)

c_library(
    name = "site_table",
    srcs = ["site_table.c"],
    hdrs = ["site_table.h"],
    visibility = _USERS,
    deps = [
        ":checking",
        ":circular_arena",
        ":pages",
        ":rcu",
    ],
)

# The same code, calling the tests' race_window() wherever another thread's step would matter.
c_library(
    name = "with_race_windows",
    testonly = True,
    srcs = glob(["*.c"]),
    hdrs = glob(["*.h"]),
    defines = ["LOCKFREE_STRESS"],
    linkopts = _LIBURCU,
    visibility = [
        "//agent/locks:__pkg__",
        "//agent/nativemem:__pkg__",
        "//tests/calls:__pkg__",
        "//tests/lockfree:__pkg__",
    ],
)

c_library(
    name = "count_table",
    srcs = ["count_table.c"],
    hdrs = ["count_table.h"],
    visibility = _USERS,
    deps = [
        ":handover",
        ":pool",
    ],
)

c_library(
    name = "log_buckets",
    hdrs = ["log_buckets.h"],
    visibility = _USERS + ["//tools:__subpackages__"],
)

c_library(
    name = "quota",
    hdrs = ["quota.h"],
    visibility = _USERS,
)

c_library(
    name = "metered_pool",
    srcs = ["metered_pool.c"],
    hdrs = ["metered_pool.h"],
    visibility = _USERS,
    deps = [
        ":pool",
        ":quota",
    ],
)

c_library(
    name = "light_handover",
    srcs = ["light_handover.c"],
    hdrs = ["light_handover.h"],
    visibility = _USERS,
    deps = [":checking"],
)

c_library(
    name = "call_table",
    srcs = ["call_table.c"],
    hdrs = ["call_table.h"],
    visibility = _USERS,
    deps = [
        ":log_buckets",
        ":metered_pool",
    ],
)
