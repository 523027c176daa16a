load(":node.bzl", "NODE", "NODE_MODULES")

# The lockfile stands for the modules, which tools/dev installs.
genrule(
    name = "html",
    srcs = glob([
        "**/*.css",
        "**/*.ts",
    ]) + [
        "bundle.mjs",
        "package-lock.json",
        "tsconfig.json",
    ],
    outs = ["html.c"],
    cmd = "'%s' $(location bundle.mjs) '%s' $@" % (NODE, NODE_MODULES),
    visibility = ["//tools/dunlin/page:__pkg__"],
)
