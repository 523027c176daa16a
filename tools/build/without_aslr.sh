#!/usr/bin/env bash
# Runs a command with a fixed address layout, where that is allowed. The sanitizers of older
# compilers crash at start-up on kernels that randomise more than 28 bits of an address.
if setarch -R true 2>/dev/null; then exec setarch -R "$@"; fi
exec "$@"
