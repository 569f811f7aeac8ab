#!/usr/bin/env bash
# The library keeps the soname of release 1.0.0, and every symbol that it exported.
# Usage: tests/compat/symbols.sh PATH_OF_THE_LIBRARY
set -euo pipefail

objdump --private-headers "$1" | grep -E '^ *SONAME +libalphacalc\.so\.1$'
exported=$(nm --dynamic --defined-only --format=posix "$1" | cut -d' ' -f1)
if grep --invert-match --line-regexp --fixed-strings "$exported" "$(dirname "$0")/symbols.txt"; then
    echo "These are no longer exported."
    exit 1
fi
