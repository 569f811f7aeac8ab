#!/bin/sh
# The check of the layers passes on src/, and names each kind of fault in a small tree.
# Usage: layers.sh PATH_OF_LAYERS_PY
set -eu
check=$1
"$check"
src=$(mktemp -d)
trap 'rm -rf "$src"' EXIT
cd "$src"
printf "layers = [\n'core',\n'models/one',\n'questions',\n]\n" >meson.build
mkdir -p core/a core/b models/one questions cli stray
touch core/a/a.h core/b/b.h models/one/one.h questions/ask.h
echo '#include "core/b/b.h"' >core/a/a.c
"$check" .

# refuses FILE HEADER MESSAGE
refuses() {
    echo "#include \"$2\"" >"$1"
    if "$check" . >report; then
        echo "$1 may include $2"
        exit 1
    fi
    grep -F "$3" report
    rm "$1"
}
refuses core/low.c questions/ask.h 'of a later layer'
refuses core/b/b.c core/a/a.h 'a cycle'
refuses stray/stray.c core/a/a.h 'in no layer'
refuses cli/main.c core/a/a.h 'not public'
refuses questions/ask.c models/one/one.h 'should ask'
