#!/usr/bin/env bash
# Runs a cmocka program for meson. cmocka 1.1 prints a skipped test as "not ok", which is a failure.
set -o pipefail
CMOCKA_MESSAGE_OUTPUT=TAP "$@" | sed -E 's/^not (ok [0-9]+ # SKIP)/\1/'
