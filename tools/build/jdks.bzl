"""Exposes the JDKs that tools/dev installs."""

_BUILD = """
cc_library(
    name = "jvmti",
    hdrs = glob(["include/*.h"]),
    includes = ["include"],
    visibility = ["//visibility:public"],
)
"""

def _jdks(ctx):
    cache = ctx.getenv("DUNLIN_CACHE") or ctx.getenv("HOME") + "/.cache/dunlin"
    include = cache + "/jdk25/lib/jvm/include/"
    if not ctx.path(include).exists:
        fail("no JDK 25 under %s; build through tools/dev" % cache)
    for header in ["jni.h", "jvmti.h", "linux/jni_md.h"]:
        ctx.symlink(include + header, "include/" + header.split("/")[-1])
    ctx.file("BUILD", _BUILD)

jdks = repository_rule(implementation = _jdks, local = True)
