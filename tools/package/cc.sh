#!/usr/bin/env bash
# The machine's GCC, with the headers and libraries that toolchain.sh has put beside this file.
# /usr/include comes last, for the libraries that the sysroot lacks. Before glibc 2.34, threads,
# timers and dlopen had libraries of their own.
here=${0%/*}
root=${here%/*}/x86_64-conda-linux-gnu/sysroot
exec gcc --sysroot="$root" -B "$root/usr/lib64" -L "$here/lib" -L "$root/usr/lib64" \
  -isystem "$here/include" -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu \
  "$@" -Wl,--as-needed -ldl -lrt -lpthread
