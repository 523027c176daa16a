#!/usr/bin/env bash
# toolchain.sh PREFIX
# Sets up a compiler whose output needs only glibc 2.28, and prints its folder. PREFIX is a conda
# prefix with that sysroot and liburcu.
#
# A static archive names no symbol versions, so the machine's own archives link against the old C
# library. The linker finds them first, so the BUILD files' `-lzstd` needs no change.
set -euo pipefail
shopt -s inherit_errexit

prefix=$1
here=$(dirname "$0")
ARCHIVES=(event_core event_extra iberty jansson ncursesw protobuf-c tinfo utf8proc z zstd)

find_archive() {
  realpath -e "$(gcc -print-file-name="lib$1.a")"
}

# The headers of glibc 2.38 send strtol and scanf to variants that also read `0b101`. Zstandard
# calls tracing hooks if anything in the process defines them.
copy_archive() {
  nm --quiet --undefined-only "$1" | sed -En \
    -e 's/.* (__isoc23_(.*scanf))/\1 __isoc99_\2/p' \
    -e 's/.* (__isoc23_(.*))/\1 \2/p' \
    -e 's/.* (ZSTD_trace_.*)/\1 dunlin_\1/p' | sort -u >"$kit/renames"
  objcopy --redefine-syms="$kit/renames" "$1" "$kit/lib/${1##*/}"
}

# Only libevent's DNS client, which is not linked, needs the random numbers of glibc 2.36.
drop_random_numbers() {
  local name
  for name in arc4random arc4random_buf; do
    objcopy --redefine-sym "$name=abort" "$kit/lib/libevent_core.a"
  done
}

# liburcu stays a shared library, as its licence asks. Under its own file and symbol names, it and
# a copy in the application could each be taken for the other.
make_private_liburcu() {
  local part archives=("$prefix"/lib/liburcu-{cds,mb,common}.a)
  nm --quiet --extern-only --defined-only "${archives[@]}" |
    awk 'NF == 3 { print $3, "dunlin_" $3 }' | sort -u >"$kit/renames"
  cp -R "$prefix"/include/urcu* "$kit/include"
  sed 's/^/#pragma redefine_extname /' "$kit/renames" >>"$kit/include/urcu/config.h"
  for part in "${archives[@]}"; do
    objcopy --redefine-syms="$kit/renames" "$part" "$kit/${part##*/}"
  done
  awk '{ print "-u", $2 }' "$kit/renames" >"$kit/wanted"
  "$kit/cc" -shared -s -pthread -o "$kit/lib/libdunlin-urcu.so" @"$kit/wanted" \
    -Wl,-soname,libdunlin-urcu.so,-z,now,-z,relro,-z,defs "$kit"/liburcu-{cds,mb,common}.a
  for part in cds mb; do echo 'INPUT(-ldunlin-urcu)' >"$kit/lib/liburcu-$part.so"; done
}

archives=()
for name in "${ARCHIVES[@]}"; do archives+=("$(find_archive "$name")"); done

# Bazel does not watch these files, but it rebuilds when the compiler's path changes.
digest=$(cat "$0" "$here/cc.sh" "${archives[@]}" "$prefix"/lib/liburcu-*.a | sha256sum)
kit=$prefix/toolchain-${digest:0:12}
if [[ ! -e $kit/complete ]]; then
  rm -rf "$kit"
  mkdir -p "$kit/include" "$kit/lib"
  install "$here/cc.sh" "$kit/cc"
  for archive in "${archives[@]}"; do copy_archive "$archive"; done
  drop_random_numbers
  make_private_liburcu
  touch "$kit/complete"
fi
echo "$kit"
