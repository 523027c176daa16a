"""Compiles Java with javac itself: Bazel's own Java rules would download a toolchain."""

load("@jdks//:paths.bzl", "BUILD_JDK")

# "-options" only silences the notice that release 8 is old, and "-processing" the one about
# annotations that no processor claims.
_COMPILE = """
set -eu
jdk=$1 jar=$2 manifest=$3 services=$4
shift 4
classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
for service in $services; do
  mkdir -p "$classes/META-INF/services"
  echo "${service#*=}" >>"$classes/META-INF/services/${service%=*}"
done
quick="-J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
"$jdk/bin/javac" $quick -g -encoding UTF-8 -Xlint:all,-options,-processing -Werror -d "$classes" "$@"
"$jdk/bin/jar" $quick cfm "$jar" "$manifest" -C "$classes" .
"""

def _java_jar(ctx):
    manifest = ctx.actions.declare_file(ctx.label.name + ".manifest")
    ctx.actions.write(manifest, "".join(["%s: %s\n" % item for item in ctx.attr.manifest.items()]))
    arguments = ctx.actions.args()
    services = " ".join(["%s=%s" % item for item in ctx.attr.services.items()])
    arguments.add_all([BUILD_JDK, ctx.outputs.jar, manifest, services])
    arguments.add("--release", ctx.attr.release)
    arguments.add_all(["-processor", ctx.attr.processor] if ctx.attr.processor else ["-proc:none"])
    arguments.add_joined("--class-path", ctx.files.deps, join_with = ":")
    arguments.add_all(ctx.files.srcs)
    ctx.actions.run_shell(
        command = _COMPILE,
        arguments = [arguments],
        inputs = ctx.files.srcs + ctx.files.deps + [manifest],
        outputs = [ctx.outputs.jar],
        mnemonic = "Javac",
        use_default_shell_env = True,
    )
    return [DefaultInfo(runfiles = ctx.runfiles([ctx.outputs.jar] + ctx.files.deps))]

java_jar = rule(
    doc = "Builds NAME.jar, with every javac warning an error.",
    implementation = _java_jar,
    attrs = {
        "deps": attr.label_list(allow_files = [".jar"], doc = "Jars on the class path."),
        "manifest": attr.string_dict(doc = "Entries such as Main-Class."),
        "processor": attr.string(doc = "The class of an annotation processor in `deps`."),
        "release": attr.int(default = 8, doc = "The oldest Java that runs the result."),
        "services": attr.string_dict(doc = "From an interface to the class that provides it."),
        "srcs": attr.label_list(allow_files = [".java"], mandatory = True),
    },
    outputs = {"jar": "%{name}.jar"},
)

_EMBED = """
set -eu
jdk=$1 jar=$PWD/$2 source=$PWD/$3
shift 3
classes=$(mktemp -d)
trap 'rm -r "$classes"' EXIT
cd "$classes"
"$jdk/bin/jar" -J-XX:TieredStopAtLevel=1 xf "$jar"
for entry; do
  echo "static const unsigned char ${entry%=*}[] = {"
  od -An -v -tu1 "${entry#*=}.class" | sed 's/[0-9][0-9]*/&,/g'
  echo "};"
done >"$source"
"""

def embedded_classes(name, jar, classes):
    """Writes NAME.inc, which defines a C array for each class file.

    Args:
      name: The target.
      jar: A java_jar.
      classes: From an array's name to a class's, such as java/lang/Object.
    """
    entries = " ".join(["%s=%s" % item for item in classes.items()])
    native.genrule(
        name = name,
        srcs = [jar + ".jar"],
        outs = [name + ".inc"],
        cmd = "set -- '%s' $< $@ %s\n%s" % (BUILD_JDK, entries, _EMBED.replace("$", "$$")),
    )
