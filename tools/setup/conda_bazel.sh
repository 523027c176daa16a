#!/usr/bin/env bash
# Runs conda-forge's Bazel from $DUNLIN_BAZEL_PREFIX. It finds its libraries only when its files are
# inside that prefix. Conda's own wrapper arranges this too, but splits arguments at spaces.
export JAVA_HOME=$DUNLIN_BAZEL_PREFIX/lib/jvm
exec "$DUNLIN_BAZEL_PREFIX/bin/bazel-real" --output_user_root="$DUNLIN_BAZEL_PREFIX/share/bazel" \
  --host_jvm_args=-XX:TieredStopAtLevel=1 --host_jvm_args=-XX:+UseSerialGC "$@"
