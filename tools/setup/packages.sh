# shellcheck shell=bash
# Builds Dunlin for glibc 2.28, packs it and tests the packages. Sourced by tools/dev, in the root
# of the checkout.

PORTABLE=$DUNLIN_CACHE/portable
# Debian 12's version, which the other tests run with. Its archives cannot go into a shared library.
LIBURCU_VERSION=0.13.2

# Conda keeps licences only in its download cache, which may be emptied.
need_sysroot() {
  local unpacked
  [[ ! -f $PORTABLE/liburcu.LICENSE ]] || return 0
  have micromamba || return
  say "Installing glibc 2.28 and liburcu from conda-forge into $PORTABLE"
  rm -rf "$PORTABLE"
  micromamba create --quiet --yes --prefix "$PORTABLE" --override-channels --channel conda-forge \
    sysroot_linux-64=2.28 "liburcu=$LIBURCU_VERSION" >&2 || return
  unpacked=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$PORTABLE"/conda-meta/liburcu-*)
  cp "$unpacked/info/licenses/LICENSE" "$PORTABLE/liburcu.LICENSE"
}

# install_portable DIR. Fails when this machine cannot make such a build.
install_portable() {
  local toolchain
  need_sysroot && toolchain=$(tools/package/toolchain.sh "$PORTABLE") || return
  say "Building Dunlin for glibc 2.28 and later"
  "$BAZEL" build --platform_suffix=portable --repo_env=CC="$toolchain/cc" \
    --repo_env=BAZEL_LINKLIBS=-lm --show_result=0 //agent:libdunlin.so //tools/dunlin:dunlin || return
  LD_LIBRARY_PATH=$toolchain/lib \
    tools/build/install.sh bazel-bin/agent/libdunlin.so bazel-bin/tools/dunlin/dunlin "$1"
}

# install_java_api DIR
install_java_api() {
  "$BAZEL" build --show_result=0 //tools/api:all
  install -D -m 644 -t "$1/share/java" bazel-bin/tools/api/dunlin-api{,-sources}.jar
}

# install_jmh_profiler DIR, once JMH is there to compile it against.
install_jmh_profiler() {
  "$BAZEL" build --show_result=0 //tools/jmh:dunlin-jmh
  install -D -m 644 -t "$1/share/java" bazel-bin/tools/jmh/dunlin-jmh.jar
}

# build_packages DIR
build_packages() {
  local installed=${scratch:?}/installed
  have dpkg-deb || die "packages are built on Debian or Ubuntu"
  need_sysroot || die "packages need glibc 2.28 from conda-forge, and so micromamba on the PATH"
  install_portable "$installed" || die "the build for glibc 2.28 failed"
  install_java_api "$installed"
  need_listed_jars jmh-core
  install_jmh_profiler "$installed"
  tools/package/documents.sh "$installed"
  tools/package/notices.sh "$PORTABLE" "$VIEWER/node_modules" \
    "$installed/share/doc/dunlin/licences"
  tools/package/pack.sh "$installed" "$1"
}

test_packages() {
  mkdir "$scratch/packages"
  say "Packages (at ${SECONDS}s)"
  build_packages "$scratch/packages"
  run_tests "Tests of the packages" --test_env=DUNLIN_PACKAGES="$scratch/packages" \
    --test_env=DUNLIN_SYSROOT="$PORTABLE/x86_64-conda-linux-gnu/sysroot" \
    --test_env=DUNLIN_CHECKOUT="$PWD" //tests/package:package_test
}

test_clones() {
  run_tests "Installing from a clone" --test_env=DUNLIN_CHECKOUT="$PWD" --test_env=DUNLIN_CACHE \
    --test_env=DUNLIN_FULL_SIZE=1 --test_env=HOME --test_env=PATH //tests/package:clone_test
}
