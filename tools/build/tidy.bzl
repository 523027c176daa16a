"""Runs clang-tidy on each target's own sources with that target's flags: --config=tidy."""

load(":c.bzl", "TEST_PREFIX")

# The analyser follows up to this many states in a function. Its default takes five times as long.
_ANALYSER_FLAGS = ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=25000"]

def _flags(ctx, context):
    flags = ctx.actions.args()
    flags.add_all(_ANALYSER_FLAGS)
    for flag in ctx.rule.attr.copts:
        # These two are made for another compiler.
        if not flag.startswith("-Wa,"):
            flags.add("stdatomic.h" if flag == TEST_PREFIX else flag)
    flags.add_all(depset(transitive = [context.defines, context.local_defines]), format_each = "-D%s")
    flags.add_all(context.quote_includes, before_each = "-iquote")
    flags.add_all(context.includes, before_each = "-I")
    flags.add_all(context.system_includes, before_each = "-isystem")
    return flags

def _tidy(target, ctx):
    if ctx.rule.kind not in ["cc_binary", "cc_library", "cc_test"] or CcInfo not in target:
        return []
    context = target[CcInfo].compilation_context
    stamps = []
    for source in ctx.rule.files.srcs:
        if not source.is_source or source.extension not in ["c", "cc"]:
            continue
        if source.basename.endswith("_test.cc"):
            continue  # see tidy_tests.sh
        stamp = ctx.actions.declare_file("_tidy/%s/%s" % (ctx.label.name, source.path))
        ctx.actions.run_shell(
            command = 'stamp=$1; shift; clang-tidy --quiet "$@" >"$stamp" 2>&1 || ! cat "$stamp"',
            arguments = [stamp.path, source.path, "--", _flags(ctx, context)],
            inputs = depset([source] + ctx.files._settings, transitive = [context.headers]),
            outputs = [stamp],
            mnemonic = "ClangTidy",
            progress_message = "Linting " + source.path,
            use_default_shell_env = True,
        )
        stamps.append(stamp)
    return [OutputGroupInfo(tidy = depset(stamps))]

tidy = aspect(
    implementation = _tidy,
    attrs = {"_settings": attr.label(default = "//:tidy_settings")},
)
