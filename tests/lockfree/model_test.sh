#!/bin/bash
# model_test.sh MODEL FAULT...: Spin must find no fault in the model, and one in each broken variant.
set -euo pipefail
cp "$1" "$TEST_TMPDIR/model.pml"
cd "$TEST_TMPDIR"

# Searches all states, with the given definitions, and leaves the verdict in a file.
verify() {
  spin "$@" -a model.pml
  cc -w -DSAFETY -o verifier pan.c
  ./verifier -w16 | tee verdict
}

verify
grep -q 'errors: 0' verdict
if grep -qE 'depth too small|not completed' verdict; then exit 1; fi

for fault in "${@:2}"; do
  verify "-D$fault"
  grep -q 'assertion violated' verdict
done
