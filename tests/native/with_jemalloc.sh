#!/bin/bash
# Runs a test on jemalloc, which leaves freed memory, such as the loader's records, looking intact.
WITH_JEMALLOC=1 LD_PRELOAD=libjemalloc.so.2 exec "$@"
