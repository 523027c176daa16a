load("//tools/build:c.bzl", "c_binary")

c_binary(
    name = "libdunlin.so",
    srcs = glob([
        "*.c",
        "*.h",
    ]),
    additional_linker_inputs = ["exports.map"],
    linkopts = [
        "-Wl,--version-script=$(location exports.map)",
        # The handler must never enter the loader, and must outlive any dlclose.
        "-Wl,-z,now,-z,nodelete,-z,defs",
        "-Wl,-rpath,$$ORIGIN",
        "-Wl,-soname,libdunlin.so",
    ],
    linkshared = True,
    visibility = ["//visibility:public"],
    deps = [
        "//agent/aggregate",
        "//agent/alloc",
        "//agent/api",
        "//agent/budget",
        "//agent/capture",
        "//agent/control:channel",
        "//agent/counters",
        "//agent/cpu",
        "//agent/footprint",
        "//agent/hotspot",
        "//agent/jvm",
        "//agent/locks",
        "//agent/native",
        "//agent/nativemem",
        "//agent/options",
        "//agent/os",
        "//agent/pauses",
        "//agent/recording:recorder",
        "//agent/source",
        "//agent/spans",
        "//agent/stalls",
        "//agent/threads",
        "//agent/timing",
    ],
)
