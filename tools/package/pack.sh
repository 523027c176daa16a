#!/usr/bin/env bash
# pack.sh DIR OUT
# Packs the copy that is installed in DIR as a tarball and a Debian package, and prints their paths.
set -euo pipefail
umask 022

installed=$1 out=$2
version=$("$installed/bin/dunlin" --version)
version=${version#dunlin }
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

last_commit() { git -C "$(dirname "$0")" log -1 --format="$1" 2>/dev/null; }

maintainer=$(last_commit '%an <%ae>' || echo unknown)
# Files bear the commit's date, not the build's.
export SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(last_commit %ct || date +%s)}

# Whatever the builder's umask, every user may run Dunlin.
open_to_all() { chmod -R u=rwX,go=rX "$1"; }

pack_tarball() {
  local name=dunlin-$version-linux-x86_64
  cp -R "$installed" "$work/$name"
  open_to_all "$work/$name"
  tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner --mtime="@$SOURCE_DATE_EPOCH" \
    -czf "$out/$name.tar.gz" "$name"
  echo "$out/$name.tar.gz"
}

write_control() {
  cat <<TEXT
Package: dunlin
Version: $version
Architecture: amd64
Maintainer: $maintainer
Installed-Size: $(du -sk --apparent-size usr | cut -f1)
Depends: libc6 (>= 2.28)
Recommends: libcurl4, ca-certificates
Section: java
Priority: optional
Description: always-on profiler for the JVM
 An agent that samples the CPU time and allocations of HotSpot 8 to 25, and a
 command that controls it and reads its recordings.
TEXT
}

pack_deb() {
  local root=$work/deb file=$out/dunlin_${version}_amd64.deb
  mkdir -p "$root"/{DEBIAN,usr/bin,usr/lib/dunlin}
  cp -R "$installed"/{bin,lib} "$root/usr/lib/dunlin"
  cp -R "$installed/share" "$root/usr"
  ln -s ../lib/dunlin/bin/dunlin "$root/usr/bin/dunlin"
  gzip -9n "$root/usr/share/man/man1/dunlin.1"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"
  (cd "$root" && write_control) >"$root/DEBIAN/control"
  open_to_all "$root"
  # Ubuntu's default is zstd, which dpkg before Debian 12 cannot read.
  dpkg-deb --root-owner-group -Zxz --build "$root" "$file" >/dev/null
  echo "$file"
}

pack_tarball
pack_deb
