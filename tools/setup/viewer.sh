# shellcheck shell=bash
# Installs Node.js and the viewer's modules. Sourced by tools/dev, in the root of the checkout.

VIEWER=$DUNLIN_CACHE/viewer
NODE_TO_BUNDLE=18
NODE_TO_TEST=20.19

# has_node FOLDER VERSION: whether FOLDER has npm, and a Node.js that is no older.
has_node() {
  [[ -x $1/node && -x $1/npm ]] && printf 'v%s\n%s\n' "$2" "$("$1/node" --version)" | sort -C -V
}

# need_node VERSION links $VIEWER/node and $VIEWER/npm, which are all that the build knows of.
need_node() {
  local folder
  has_node "$VIEWER" "$1" && return
  folder=$(dirname "$(command -v node || true)")
  if ! has_node "$folder" "$1"; then
    folder=$DUNLIN_CACHE/node/bin
    need_conda node nodejs 22 || { need_packages nodejs npm && folder=/usr/bin; }
    has_node "$folder" "$1" || die "put Node.js $1 or later and npm, or micromamba, on the PATH"
  fi
  mkdir -p "$VIEWER"
  # A version manager's shim works only in its user's environment, which Bazel does not pass on.
  ln -sfn "$("$folder/node" --print process.execPath)" "$VIEWER/node"
  ln -sfn "$folder/npm" "$VIEWER/npm"
}

# need_modules bundle|test. Those for testing include those for bundling.
need_modules() {
  local stamp=$VIEWER/node_modules/.installed-for version=$NODE_TO_BUNDLE choice=--omit=dev
  [[ $1 == bundle ]] || version=$NODE_TO_TEST choice=--include=dev
  need_node "$version"
  if cmp -s {tools/viewer,"$VIEWER"}/package-lock.json && grep -qsx -e "$1" -e test "$stamp"; then
    return
  fi
  say "Installing the npm packages to $1 the viewer into $VIEWER"
  rm -f "$stamp"
  cp tools/viewer/{package.json,package-lock.json,.npmrc} "$VIEWER"
  (cd "$VIEWER" && PATH=$VIEWER:$PATH npm ci "$choice" --loglevel=error >&2) ||
    die "npm could not install the packages in tools/viewer/package-lock.json"
  echo "$1" >"$stamp"
}

# run_module PROGRAM ARGUMENT... TypeScript and ESLint look for modules above their sources.
run_module() {
  ln -sfn "$VIEWER/node_modules" node_modules
  "$VIEWER/node" "node_modules/.bin/$1" "${@:2}"
}
