#!/usr/bin/env bash
# documents.sh DIR
# Adds the man page, the shell completions, the guides and the examples to the copy in DIR.
set -euo pipefail

folder=$1
here=$(dirname "$0")
share=$folder/share

mkdir -p "$share/man/man1"
"$here/manual.sh" "$folder/bin/dunlin" >"$share/man/man1/dunlin.1"
install -D -m 644 "$here/dunlin.bash" "$share/bash-completion/completions/dunlin"
install -D -m 644 "$here/dunlin.fish" "$share/fish/vendor_completions.d/dunlin.fish"
install -D -m 644 -t "$share/doc/dunlin" "$here"/../../docs/*.{md,png,svg}
install -D -m 644 -t "$share/doc/dunlin/examples" "$here"/../../examples/*/*.java
for example in "$here"/../../examples/{grafana/*.json,kubernetes/*,systemd/*}; do
  install -D -m 644 "$example" "$share/doc/dunlin/examples/${example##*/examples/}"
done
