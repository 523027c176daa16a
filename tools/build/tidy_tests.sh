#!/usr/bin/env bash
# tidy_tests.sh FOLDER: lints the folder's *_test.cc files as one unit, each in a namespace of its
# own. clang-tidy spends most of its time on GoogleTest and the C++ library, and so does that once.
set -euo pipefail

unit=$(mktemp --suffix=.cc)
trap 'rm -f "$unit"' EXIT
tests=("$1"/*_test.cc)
{
  # Headers first, outside the namespaces.
  for test in "${tests[@]}"; do
    sed -nE '/^(#include|extern "C" \{$|\}$)/p; /^(#include|extern "C" \{$|\}$|\/\/|$)/!q' "$test"
  done
  for index in "${!tests[@]}"; do
    printf 'namespace file%d {\n#include "%s"\n}\n' "$index" "${tests[index]}"
  done
} >"$unit"

jdk=${DUNLIN_BUILD_JDK:?}/include
report=$(clang-tidy --quiet --config-file=tests/.clang-tidy "--line-filter=[{'name':'.h'},{'name':'_test.cc'}]" \
  "$unit" -- -std=c++2b -Wall -Wextra -DLOCKFREE_STRESS -include stdatomic.h -iquote . \
  -isystem "$jdk" -isystem "$jdk/linux" 2>&1) || ! echo "$report"
