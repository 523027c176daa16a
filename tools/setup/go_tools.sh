# shellcheck shell=bash
# Builds the Go programs that read the tests' profiles. Sourced by tools/dev, in the root of the
# checkout.

OTEL=$DUNLIN_CACHE/otel
DECODER_SOURCES=tests/otlp/decoder
COLLECTOR_MANIFEST=tests/otlp/collector/manifest.yaml
COLLECTOR_BUILDER=go.opentelemetry.io/collector/cmd/builder@v0.165.0
GO_FOR_OTEL=1.26
# Their speed matters less than the time to build them. The standard library is shared with pprof.
GO_BUILD_FLAGS=('-gcflags=all=-N -l -dwarf=false' -gcflags=std= '-ldflags=-s -w' -buildvcs=false)

# Sets GO_ROOT.
need_recent_go() {
  if have go && printf 'go%s\n%s\n' "$GO_FOR_OTEL" "$(go env GOVERSION)" | sort -C -V; then
    GO_ROOT=$(go env GOROOT)
  else
    need_conda go go-nocgo "$GO_FOR_OTEL" ||
      die "put Go $GO_FOR_OTEL or later, or micromamba, on the PATH"
    GO_ROOT=$DUNLIN_CACHE/go/go
  fi
}

# with_go COMMAND... The C compiler may still be on its way.
with_go() { PATH=$GO_ROOT/bin:$PATH GOROOT=$GO_ROOT CGO_ENABLED=0 GOWORK=off "$@"; }

build_decoder() {
  with_go go -C "$DECODER_SOURCES" build "${GO_BUILD_FLAGS[@]}" -o "$OTEL/decoder"
}

# The builder writes the sources and settles the modules' versions.
build_collector() {
  local manifest=$PWD/$COLLECTOR_MANIFEST
  cd "${scratch:?}" &&
    GOBIN=$scratch with_go go install "${GO_BUILD_FLAGS[@]}" "$COLLECTOR_BUILDER" &&
    with_go ./builder --config "$manifest" --skip-compilation &&
    with_go go -C collector build "${GO_BUILD_FLAGS[@]}" -o "$OTEL/collector"
}

# need_go_program NAME SOURCE... runs build_NAME unless $OTEL/NAME was built from these.
need_go_program() {
  local stamp=$OTEL/$1.built-from log=${scratch:?}/$1.log sum
  sum=$(cat "${@:2}" | sha256sum)
  [[ ! -x $OTEL/$1 ]] || ! grep -qsxF "$sum" "$stamp" || return 0
  need_recent_go
  say "Building the $1 of OpenTelemetry profiles into $OTEL"
  mkdir -p "$OTEL"
  rm -f "$stamp"
  ("build_$1") >"$log" 2>&1 || die "Go could not build the $1: $(tail -n 20 "$log")"
  echo "$sum" >"$stamp"
}

need_go_programs() {
  need_go_program decoder "$DECODER_SOURCES"/*
  need_go_program collector "$COLLECTOR_MANIFEST"
}
