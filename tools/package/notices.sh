#!/usr/bin/env bash
# notices.sh PREFIX MODULES DIR
# Collects the licence notices of the libraries that a portable build holds. PREFIX is the conda
# prefix that liburcu came from, and MODULES the node_modules folder that uPlot came from.
set -euo pipefail

prefix=$1 modules=$2 folder=$3
# Debian's notice for liburcu adds the copyright holders, which liburcu's LICENSE leaves out.
PACKAGES=(
  libck-dev libevent-dev libiberty-dev libjansson-dev libncurses-dev libprotobuf-c-dev liburcu-dev
  libutf8proc-dev libxxhash-dev libzstd-dev zlib1g-dev
)

install -D -m 644 "$(dirname "$0")/libraries.md" "$folder/README.md"
install -m 644 "$prefix/liburcu.LICENSE" "$folder/liburcu"
install -m 644 "$modules/uplot/LICENSE" "$folder/uplot"
for package in "${PACKAGES[@]}"; do
  install -m 644 "/usr/share/doc/$package/copyright" "$folder/$package"
done

{
  echo "$(basename "$prefix"/conda-meta/liburcu-[0-9]*.json .json) (conda-forge)"
  dpkg-query -W -f '${Package} ${Version}\n' "${PACKAGES[@]}" | grep -v '^liburcu'
  sed -n 's/^ *"version": "\(.*\)",$/uplot \1 (npm)/p' "$modules/uplot/package.json"
} >"$folder/VERSIONS"

for licence in /usr/share/common-licenses/*; do
  if grep -qs "common-licenses/${licence##*/}\b" "${PACKAGES[@]/#/$folder/}"; then
    install -D -m 644 "$licence" "$folder/common-licenses/${licence##*/}"
  fi
done
