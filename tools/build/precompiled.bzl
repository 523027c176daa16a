"""A precompiled C++ header. Without one, half of the tests' build goes to reading GoogleTest."""

def _precompiled_header(ctx):
    toolchain = ctx.attr._toolchain[cc_common.CcToolchainInfo]
    features = cc_common.configure_features(ctx = ctx, cc_toolchain = toolchain)
    action = {"feature_configuration": features, "action_name": "c++-compile"}
    variables = cc_common.create_compile_variables(
        feature_configuration = features,
        cc_toolchain = toolchain,
        user_compile_flags = ctx.fragments.cpp.copts + ctx.fragments.cpp.cxxopts + ctx.attr.copts,
        use_pic = True,
    )
    flags = list(cc_common.get_memory_inefficient_command_line(variables = variables, **action))
    if toolchain.compiler == "clang":
        flags += ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"]

    header = ctx.actions.declare_file(ctx.label.name + ".h")
    ctx.actions.write(header, "".join(["#include <%s>\n" % name for name in ctx.attr.includes]))
    compiled = ctx.actions.declare_file(header.basename + ".gch")
    ctx.actions.run(
        executable = cc_common.get_tool_for_action(**action),
        arguments = flags + ["-x", "c++-header", header.path, "-o", compiled.path],
        inputs = depset([header], transitive = [toolchain.all_files]),
        outputs = [compiled],
        env = cc_common.get_environment_variables(variables = variables, **action),
        # Clang writes this checkout's path into it.
        execution_requirements = {"no-cache": "1"},
        mnemonic = "PrecompileHeader",
    )
    context = cc_common.create_compilation_context(headers = depset([header, compiled]))
    return [CcInfo(compilation_context = context)]

# Use it as a dependency, with the same flags and `-include $(BINDIR)/PACKAGE/NAME.h`.
precompiled_header = rule(
    implementation = _precompiled_header,
    attrs = {
        "copts": attr.string_list(),
        "includes": attr.string_list(),
        "_toolchain": attr.label(default = "@bazel_tools//tools/cpp:current_cc_toolchain"),
    },
    fragments = ["cpp"],
)
