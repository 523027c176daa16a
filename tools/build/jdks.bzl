"""Exposes the JDKs and tools that tools/dev installs under $DUNLIN_CACHE.

@jdks//:jvmti      jni.h and jvmti.h of the JDK that builds
@jdks//:paths      "dunlin_paths.h", which tells tests where the JDKs, pprof and Node.js are
@jdks//:paths.bzl  BUILD_JDK and CACHE, for rules
"""

_BUILD = """
package(default_visibility = ["//visibility:public"])

cc_library(
    name = "jvmti",
    hdrs = glob(["include/*.h"]),
    includes = ["include"],
)

cc_library(
    name = "paths",
    testonly = True,
    hdrs = ["paths/dunlin_paths.h"],
    includes = ["paths"],
)
"""

_PATHS = """#pragma once
// Followed by 8, 11, 17, 21 or 25, and then by "/bin/java".
#define DUNLIN_JDK_PREFIX {jdk_prefix}
// What `go tool pprof` runs.
#define DUNLIN_PPROF {pprof}
// Where tools/dev puts the other tools, such as prometheus/promtool.
#define DUNLIN_CACHE {cache}
#define DUNLIN_NODE {node}
#define DUNLIN_NODE_MODULES {node_modules}
"""

def _jdks(ctx):
    cache = ctx.getenv("DUNLIN_CACHE") or ctx.getenv("HOME") + "/.cache/dunlin"
    jdk = ctx.getenv("DUNLIN_BUILD_JDK") or cache + "/jdk25/lib/jvm"
    if not ctx.path(jdk + "/include/jvmti.h").exists:
        fail("no JDK at %s; build through tools/dev" % jdk)
    for header in ["jni.h", "jvmti.h", "linux/jni_md.h"]:
        ctx.symlink(jdk + "/include/" + header, "include/" + header.split("/")[-1])
    ctx.file("BUILD", _BUILD)
    ctx.file("paths.bzl", "BUILD_JDK = %r\nCACHE = %r\n" % (jdk, cache))
    ctx.file("paths/dunlin_paths.h", _PATHS.format(
        jdk_prefix = repr(cache + "/jdk"),
        pprof = repr(cache + "/pprof"),
        cache = repr(cache),
        node = repr(cache + "/viewer/node"),
        node_modules = repr(cache + "/viewer/node_modules"),
    ))

jdks = repository_rule(implementation = _jdks, local = True)
