"""The jars that the build and the tests use. tools/setup/machine.sh reads this list and fetches them."""

load("@jdks//:paths.bzl", "CACHE")

_ARTIFACTS = [
    "com.h2database:h2:2.3.232",
    "io.opentelemetry:opentelemetry-api:1.55.0",
    "io.opentelemetry:opentelemetry-common:1.55.0",
    "io.opentelemetry:opentelemetry-context:1.55.0",
    "io.opentelemetry:opentelemetry-sdk-common:1.55.0",
    "io.opentelemetry:opentelemetry-sdk-trace:1.55.0",
    "net.sf.jopt-simple:jopt-simple:5.0.4",
    "org.apache.commons:commons-math3:3.6.1",
    "org.apache.lucene:lucene-core:9.12.3",
    "org.hdrhistogram:HdrHistogram:2.2.2",
    "org.jetbrains.kotlin:kotlin-stdlib:2.2.21",
    "org.openjdk.jmc:common:9.1.2",
    "org.openjdk.jmc:flightrecorder:9.1.2",
    "org.openjdk.jmh:jmh-core:1.37",
    "org.openjdk.jmh:jmh-generator-annprocess:1.37",
    "org.scala-lang:scala-library:2.13.18",
    "tools.profiler:async-profiler:4.6",
    "tools.profiler:jfr-converter:4.5",
]

def maven_jar(name):
    """The absolute path of a jar, for a test's `env`.

    Args:
      name: the middle part of a row above.

    Returns:
      The path. The file is there once `tools/dev test` or `tools/dev soak` has run.
    """
    for artifact in _ARTIFACTS:
        if artifact.split(":")[1] == name:
            return "%s/maven/%s-%s.jar" % (CACHE, name, artifact.split(":")[2])
    fail("tools/build/jars.bzl does not list " + name)

def maven_jars(name, jars, **kwargs):
    """Copies jars into the build, for the `deps` of a java_jar.

    Args:
      name: the target.
      jars: middle parts of the rows above. Each gives a NAME.jar.
      **kwargs: for the genrule.
    """
    native.genrule(
        name = name,
        outs = [jar + ".jar" for jar in jars],
        cmd = " && ".join(["cp '%s' $(RULEDIR)/%s.jar" % (maven_jar(jar), jar) for jar in jars]),
        **kwargs
    )
