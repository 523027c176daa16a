#!/usr/bin/env bash
# install.sh AGENT COMMAND DIR
# Lays out a copy that can be moved anywhere: both programs find their libraries in DIR/lib.
set -euo pipefail

agent=$1 command=$2 folder=$3
mkdir -p "$folder/bin" "$folder/lib"

# install(1) replaces a file and never writes into it, so a JVM that has it mapped runs on.
install -m 644 "$agent" "$folder/lib/libdunlin.so"
install -m 755 "$command" "$folder/bin/dunlin"
strip --strip-debug "$folder/lib/libdunlin.so" "$folder/bin/dunlin"

# Everything but the C library, which must be the host's.
for program in "$agent" "$command"; do
  ldd "$program" | while read -r name arrow path _; do
    [[ $arrow == '=>' && ! $name =~ ^lib(c|dl|m|pthread|rt)\.so ]] || continue
    install -m 644 "$path" "$folder/lib/$name"
  done
done
