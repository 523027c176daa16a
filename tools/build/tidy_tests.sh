#!/usr/bin/env bash
# tidy_tests.sh JDKS FOLDER: lints the folder's *_test.cc files as one unit, each in a namespace of
# its own. clang-tidy spends most of its time on GoogleTest and the C++ library, and so does that once.
# JDKS is the folder of Bazel's repository of that name.
set -euo pipefail

unit=$(mktemp --suffix=.cc)
trap 'rm -f "$unit"' EXIT
tests=("$2"/*_test.cc)
{
  # Headers first, outside the namespaces.
  awk '/^extern "C" \{$/ { in_c = 1 } /^\}/ { in_c = 0 }
    /^#include/ { print in_c ? "extern \"C\" {\n" $0 "\n}" : $0 }' "${tests[@]}"
  for index in "${!tests[@]}"; do
    printf 'namespace file%d {\n#include "%s"\n}\n' "$index" "${tests[index]}"
  done
} >"$unit"

report=$(clang-tidy --quiet --config-file=tests/.clang-tidy "--line-filter=[{'name':'.h'},{'name':'_test.cc'}]" \
  "$unit" -- -std=c++2b -Wall -Wextra -DLOCKFREE_STRESS -include stdatomic.h -iquote . \
  -isystem "$1/include" -isystem "$1/paths" 2>&1) || ! echo "$report"
