#!/usr/bin/env bash
# manual.sh COMMAND
# Writes the man page: dunlin.1.in, with each command's help in the place of @COMMANDS@.
set -euo pipefail
shopt -s inherit_errexit

dunlin=$1
here=$(dirname "$0")

describe_commands() {
  local name
  "$dunlin" --help | sed -En '/^Usage:/,/^[^ ]/ s/^  ([a-z]+) .*/\1/p' | while read -r name; do
    "$dunlin" "$name" --help | awk -f "$here/help_to_man.awk"
  done
}

version=$("$dunlin" --version)
commands=$(describe_commands)
page=$(<"$here/dunlin.1.in")
page=${page/@VERSION@/"$version"}
printf '%s\n' "${page/@COMMANDS@/"$commands"}"
