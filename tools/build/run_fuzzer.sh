#!/usr/bin/env bash
# run_fuzzer.sh FUZZER [-FLAG | SEED_FILE]...
# A short run from a fixed seed. An input that fails is kept with the test's outputs.
set -euo pipefail

fuzzer=$1
shift
corpus=$TEST_TMPDIR/corpus
mkdir -p "$corpus"
flags=(-seed=1 -max_total_time=5 -timeout=20 "-artifact_prefix=$TEST_UNDECLARED_OUTPUTS_DIR/")
for argument; do
  case $argument in
    -*) flags+=("$argument") ;;
    *) cp --backup=numbered "$argument" "$corpus" ;;
  esac
done
exec "$fuzzer" "${flags[@]}" "$corpus"
