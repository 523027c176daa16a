#!/usr/bin/env bash
# scoreboard_test.sh HARNESS_JAR TEST_JAR
set -euo pipefail
exec "$JDK/bin/java" -cp "$1:$2" harness.ScoreboardTest "$TEST_TMPDIR"
