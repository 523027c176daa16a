# shellcheck shell=bash
# Installs what a machine lacks. Sourced by tools/dev, in the root of the checkout.

BUILD_PACKAGES=(
  binutils g++ gcc libc6-dev libck-dev libcurl4-openssl-dev libelf-dev libevent-dev libiberty-dev
  libjansson-dev libncurses-dev libprotobuf-c-dev liburcu-dev libutf8proc-dev libxxhash-dev
  libzstd-dev protobuf-c-compiler zlib1g-dev
)
TEST_PACKAGES=(
  clang fish git groff-base libclang-rt-dev libgmock-dev libgtest-dev libjemalloc2 libssl-dev spin
  tmux
)
BROWSER_PACKAGES=(chromium fonts-dejavu-core)
# shellcheck disable=SC2034 # for tools/dev
LINT_PACKAGES=(clang-format clang-tidy shellcheck)
JDK_VERSIONS=(8 11 17 21 25)
BAZELISK_MODULE=github.com/bazelbuild/bazelisk@v1.19.0

have() { command -v "$1" >/dev/null; }

need_packages() {
  local package missing=() as_root=()
  if ! have dpkg-query; then
    say "This is not a Debian system. Make sure that it has the likes of: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    have sudo || die "there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing Debian packages${as_root:+ through sudo}: ${missing[*]}"
  "${as_root[@]}" apt-get -qq update >&2 || say "Going on with the package lists at hand"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 \
    -o Dpkg::Use-Pty=0 install --no-install-recommends "${missing[@]}" >/dev/null ||
    die "apt-get could not install: ${missing[*]}"
}

# conda_has FOLDER PACKAGE. Conda writes this record last, so a broken-off install has none.
conda_has() { compgen -G "$DUNLIN_CACHE/$1/conda-meta/$2-[0-9]*.json" >/dev/null; }

# need_conda FOLDER PACKAGE VERSION. Fails only when micromamba is missing.
need_conda() {
  conda_has "$1" "$2" && return
  have micromamba || return 1
  say "Installing $2 $3 from conda-forge into $DUNLIN_CACHE/$1"
  rm -rf "${DUNLIN_CACHE:?}/$1"
  micromamba create --quiet --yes --prefix "$DUNLIN_CACHE/$1" --override-channels \
    --channel conda-forge "$2=$3" >&2 || die "micromamba could not install $2 $3"
}

need_go() { have go || need_packages golang-go ca-certificates; }

use_conda_bazel() {
  export DUNLIN_BAZEL_PREFIX=$1 BAZEL=$PWD/tools/setup/conda_bazel.sh
}

# Only the major version in .bazelversion reads this WORKSPACE without downloads.
use_bazel_on_path() {
  local found real
  found=$(command -v bazel) || return 1
  real=$(realpath "$found")
  export BAZEL=$found
  if [[ -d ${real%/bin/*}/conda-meta ]]; then
    use_conda_bazel "${real%/bin/*}"
    found=$real-real
  fi
  [[ $("$found" --version 2>&1) == *"bazel ${1%%.*}."* ]]
}

# Sets BAZEL.
need_bazel() {
  local version found
  version=$(<.bazelversion)
  if use_bazel_on_path "$version"; then
    return
  elif need_conda bazel bazel "$version"; then
    use_conda_bazel "$DUNLIN_CACHE/bazel"
  elif found=$(command -v bazelisk); then
    export BAZEL=$found
  else
    if [[ ! -x $DUNLIN_CACHE/bazelisk ]]; then
      need_go
      say "Installing bazelisk into $DUNLIN_CACHE"
      GOBIN=$DUNLIN_CACHE go install "$BAZELISK_MODULE" ||
        die "put Bazel $version, bazelisk or micromamba on the PATH"
    fi
    export BAZEL=$DUNLIN_CACHE/bazelisk
  fi
}

jdk_version() { sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$1/release"; }

# Prints the home of the newest JDK on this machine, from 11 on. JAVA_HOME wins a tie.
newest_local_jdk() {
  local home version newest=10 found=
  for home in "${JAVA_HOME:-}" /usr/lib/jvm/*; do
    [[ -f $home/include/jvmti.h && -f $home/release ]] || continue
    version=$(jdk_version "$home")
    ((version <= newest)) || newest=$version found=$home
  done
  [[ -n $found ]] && echo "$found"
}

# Sets DUNLIN_BUILD_JDK, which gives the build its JVMTI headers and javac.
need_build_jdk() {
  if need_conda jdk25 openjdk 25; then
    DUNLIN_BUILD_JDK=$DUNLIN_CACHE/jdk25/lib/jvm
  elif ! DUNLIN_BUILD_JDK=$(newest_local_jdk); then
    need_packages default-jdk-headless
    DUNLIN_BUILD_JDK=$(newest_local_jdk) || die "set JAVA_HOME to a JDK, version 11 or later"
  fi
  export DUNLIN_BUILD_JDK
}

need_jdk_sources() {
  local sources=$DUNLIN_BUILD_JDK/lib/src.zip
  [[ -f $sources ]] || need_packages "openjdk-$(jdk_version "$DUNLIN_BUILD_JDK")-source"
  [[ -f $sources ]] || die "the demo compiles $sources, which is missing"
}

need_all_jdks() {
  local version
  for version in "${JDK_VERSIONS[@]}"; do
    need_conda "jdk$version" openjdk "$version" ||
      die "this needs JDKs ${JDK_VERSIONS[*]}, which come from conda-forge." \
        "Install micromamba, put it on the PATH and try again."
  done
}

need_buildifier() {
  have buildifier && return
  need_conda buildifier buildifier 8 || die "put buildifier or micromamba on the PATH"
  PATH=$PATH:$DUNLIN_CACHE/buildifier/bin
}

# Tests run without the user's PATH and Go cache, so they get a copy of the tool itself.
need_pprof() {
  [[ ! -x $DUNLIN_CACHE/pprof ]] || return 0
  need_go
  say "Copying Go's pprof into $DUNLIN_CACHE"
  install "$(go tool -n pprof)" "$DUNLIN_CACHE/pprof"
}

# Unpacked and not installed, because the package would start a server on this machine.
need_prometheus() {
  [[ ! -x $DUNLIN_CACHE/prometheus/promtool ]] || return 0
  local folder=${scratch:?}/prometheus
  have dpkg-deb || die "put prometheus and promtool into $DUNLIN_CACHE/prometheus"
  say "Unpacking Debian's Prometheus into $DUNLIN_CACHE/prometheus"
  mkdir -p "$folder" "$DUNLIN_CACHE/prometheus"
  (cd "$folder" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download prometheus >&2) ||
    die "apt-get could not download prometheus; try apt-get update"
  dpkg-deb --extract "$folder"/prometheus_*.deb "$folder"
  install "$folder"/usr/bin/{prometheus,promtool} "$DUNLIN_CACHE/prometheus"
}

# need_maven_jars GROUP:NAME:VERSION... fetches each NAME-VERSION.jar, without its dependencies.
need_maven_jars() {
  local artifact group name version items='' missing=() folder=$DUNLIN_CACHE/maven
  for artifact; do
    IFS=: read -r group name version <<<"$artifact"
    [[ ! -f $folder/$name-$version.jar ]] || continue
    missing+=("$name-$version")
    items+="<artifactItem><groupId>$group</groupId><artifactId>$name</artifactId>"
    items+="<version>$version</version></artifactItem>"
  done
  ((${#missing[@]} > 0)) || return 0
  have mvn || need_packages maven
  say "Fetching from Maven Central into $folder: ${missing[*]}"
  mkdir -p "$folder" "${scratch:?}/maven"
  # Only a project file can name several jars for one start of Maven.
  cat >"$scratch/maven/pom.xml" <<XML
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>dunlin</groupId><artifactId>jars</artifactId><version>1</version>
  <build><plugins><plugin>
    <artifactId>maven-dependency-plugin</artifactId>
    <configuration><artifactItems>$items</artifactItems></configuration>
  </plugin></plugins></build>
</project>
XML
  mvn --quiet --batch-mode --file "$scratch/maven/pom.xml" dependency:copy \
    "-DoutputDirectory=$scratch/maven" >&2 || die "Maven could not fetch: ${missing[*]}"
  mv "$scratch"/maven/*.jar "$folder"
}

# need_listed_jars PATTERN fetches the jars of tools/build/jars.bzl whose names match.
need_listed_jars() {
  local artifacts
  mapfile -t artifacts < <(sed -n "s/^ *\"\(.*:$1:.*\)\",\$/\1/p" tools/build/jars.bzl)
  need_maven_jars "${artifacts[@]}"
}

# set_up_build [PACKAGE...]
set_up_build() {
  [[ $(uname -sm) == "Linux x86_64" ]] || die "Dunlin runs on Linux x86-64 only"
  mkdir -p "$DUNLIN_CACHE"
  need_packages "${BUILD_PACKAGES[@]}" "$@"
  need_bazel
  need_build_jdk
  need_modules bundle
}

# set_up_tests [PACKAGE...]
set_up_tests() {
  # Debian's, conda's and npm's packages come side by side, since each spends much time waiting.
  have micromamba || need_all_jdks
  mkdir -p "$DUNLIN_CACHE"
  need_node "$NODE_TO_TEST"
  (need_all_jdks && need_bazel) &
  local conda=$!
  need_modules test &
  local npm=$!
  need_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" "${BROWSER_PACKAGES[@]}" "$@"
  need_listed_jars '.*'
  need_pprof
  need_prometheus
  wait "$conda"
  wait "$npm"
  set_up_build "$@"
}
