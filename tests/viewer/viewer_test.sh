#!/bin/sh
# viewer_test.sh DUNLIN: runs the viewer's tests in Chromium. --test_filter picks them by name.
set -eu
DUNLIN=$1 exec "$DUNLIN_NODE" --preserve-symlinks --preserve-symlinks-main --test-reporter=spec \
  --test-name-pattern="${TESTBRIDGE_TEST_ONLY:-.}" tests/viewer/all.mjs
