#!/usr/bin/env bash
# Holds the includes of the C sources to the section "Folders" of docs/architecture.md.
set -euo pipefail
cd "$(dirname "$0")/../.."

mapfile -t sources < <(find agent lockfree tools/dunlin -name '*.[ch]')
awk '
  function complain(text) { print FILENAME ": " text; status = 1 }
  function folder_of(path) { sub(/\/[^\/]*$/, "", path); return path }

  NR == FNR && /^## / { in_section = $0 == "## Folders" }
  NR == FNR && in_section {
    is_row = /^\| `/
    split($0, cells, "|")
    count = split(is_row ? cells[2] : $0, words, "`")
    for (i = 2; i <= count; i += 2) {
      if (is_row) rank[i == 2 ? words[i] : folder_of(words[2]) "/" words[i]] = ++ranks
      if (!is_row && /^[- ] /) is_free[words[i]] = 1
    }
  }
  NR == FNR { next }

  FNR == 1 && !(folder_of(FILENAME) in rank) { complain("its folder is not in the table") }
  /^#include ".*\// {
    split($0, quoted, "\"")
    from = folder_of(FILENAME)
    to = folder_of(quoted[2])
    knows_jvm = to ~ /^agent/ && rank[to] >= rank["agent/hotspot"]
    if (!(quoted[2] in is_free) && (rank[to] > rank[from] || (from ~ /^tools/ && knows_jvm))) {
      complain("may not include " quoted[2])
    }
  }
  END { exit status }
' docs/architecture.md "${sources[@]}"
