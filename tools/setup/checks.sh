# shellcheck shell=bash
# Runs linters and tests, and keeps the score. Sourced by tools/dev, in the root of the checkout.

passed=0
failed=0
failed_steps=()
step_times=()

# find_sources FIND_TEST...: the project's own files, separated by NULs.
find_sources() {
  find . \( -path ./.git -o -path './dunlin-*' \) -prune -o -type f \( "$@" \) -print0
}

lint_c_format() {
  find_sources -name '*.[ch]' -o -name '*.cc' -o -name '*.java' |
    xargs -0 clang-format --dry-run --Werror
}

# Bazel 7 has the C and shell rules built in, and their separate repositories are downloads.
lint_bazel_files() {
  local built_in=-native-cc-binary,-native-cc-common,-native-cc-import,-native-cc-info,-native-cc-library
  built_in+=,-native-cc-test,-native-sh-binary,-native-sh-test
  find_sources ! -path './tools/build/shims/*' \( -name BUILD -o -name WORKSPACE -o -name '*.bzl' \) |
    xargs -0 buildifier -mode=check -lint=warn "-warnings=$built_in"
}

lint_shell() {
  find_sources -name '*.sh' -o -name '*.bash' -o -path ./tools/dev -o -path ./.ci/run \
    -o -path ./bench/run | xargs -0 shellcheck --external-sources
}

lint_go() {
  need_recent_go
  diff -u /dev/null <(with_go gofmt -d "$DECODER_SOURCES" 2>&1) &&
    with_go go -C "$DECODER_SOURCES" vet "${GO_BUILD_FLAGS[@]}"
}

lint_types() { run_module tsc --project tools/viewer; }

lint_scripts() {
  local scripts
  mapfile -d '' scripts < <(find_sources -name '*.ts' -o -name '*.mjs')
  run_module eslint --config tools/viewer/eslint.config.mjs --max-warnings 0 "${scripts[@]}"
}

lint_c() {
  "$BAZEL" build --config=tidy --noshow_progress --show_result=0 --build_manual_tests //...
}

lint_tests() {
  find_sources -name '*_test.cc' | xargs -0 dirname | sed 's|^\./||' | sort -u |
    xargs -P "$(nproc)" -n 1 tools/build/tidy_tests.sh "$("$BAZEL" info output_base)/external/jdks"
}

begin_step() {
  say "$1 (at ${SECONDS}s)"
  step_times+=("${SECONDS}s")
}

# run_linter TITLE COMMAND...
run_linter() {
  begin_step "$1"
  if "${@:2}"; then
    ((++passed))
  else
    ((++failed))
    failed_steps+=("$1")
  fi
}

run_linters() {
  run_linter clang-format lint_c_format
  run_linter buildifier lint_bazel_files
  run_linter shellcheck lint_shell
  run_linter "gofmt and go vet" lint_go
  run_linter "the order of the folders" tools/build/layers.sh
  run_linter tsc lint_types
  run_linter ESLint lint_scripts
  run_linter clang-tidy lint_c
  run_linter "clang-tidy on the tests" lint_tests
}

# run_tests TITLE BAZEL_ARGUMENT...: counts test cases. A build error counts as one failure.
run_tests() {
  local log=${scratch:?}/bazel.log status=0 good=0 bad=0
  local totals='^Test cases: finished with ([0-9]+) passing.* ([0-9]+) failing'
  begin_step "$1"
  "$BAZEL" test --keep_going --noshow_progress --show_result=0 --color=no --test_summary=detailed \
    "${@:2}" 2>&1 | tee "$log" | sed -E '/^    PASSED |SKIPPED$/d' || status=$?
  if [[ $(grep '^Test cases:' "$log") =~ $totals ]]; then
    good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
  fi
  if ((status != 0 || good == 0)); then
    failed_steps+=("$1")
    ((bad > 0)) || bad=1
  fi
  passed=$((passed + good)) failed=$((failed + bad))
}

print_totals() {
  local step
  for step in "${failed_steps[@]}"; do say "Failed: $step"; done
  say "Finished in ${SECONDS}s. The steps began at ${step_times[*]}"
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
