load("//tools/build:c.bzl", "c_library")

# These know nothing of the JVM or of hooks. The tests build them with race windows.
TABLES = [
    "%s.%s" % (module, kind)
    for module in [
        "block_table",
        "call_sites",
        "mapping_queue",
        "range_map",
    ]
    for kind in [
        "c",
        "h",
    ]
]

c_library(
    name = "tables_with_race_windows",
    testonly = True,
    srcs = [file for file in TABLES if file.endswith(".c")],
    hdrs = [file for file in TABLES if file.endswith(".h")],
    visibility = ["//tests/nativemem:__pkg__"],
    deps = ["//lockfree:with_race_windows"],
)

c_library(
    name = "nativemem",
    srcs = glob([
        "*.c",
        "*.S",
    ]),
    hdrs = glob(["*.h"]),
    # An operator new that throws unwinds through its hook.
    copts = ["-fasynchronous-unwind-tables"],
    visibility = ["//agent:__pkg__"],
    deps = [
        "//agent/aggregate",
        "//agent/alloc",
        "//agent/capture",
        "//agent/hotspot",
        "//agent/native",
        "//agent/os",
        "//agent/recording:recorder",
        "//agent/source",
        "//agent/spans",
        "//agent/threads",
        "//lockfree:checking",
        "//lockfree:pages",
        "//lockfree:pool",
    ],
)
