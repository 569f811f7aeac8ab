# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stage of .ci/run that installs the last commit, as a user would, and uses what was installed.

fetch_archive() {
    meson setup "$scratch/dist" -Dtests=disabled &&
        meson dist -C "$scratch/dist" --no-tests --allow-dirty &&
        mkdir "$1" && tar -xf "$scratch"/dist/meson-dist/*.tar.xz -C "$1" --strip-components=1
}

fetch_clone() {
    git clone "file://$root" "$1"
}

# The source is removed, so that nothing installed can lean on it.
install_from() {
    local source=$scratch/$1-source
    "fetch_$1" "$source" &&
        meson setup "$source/build" "$source" --prefix "$prefix" -Dtests=disabled -Dman=enabled &&
        meson install -C "$source/build" && rm -rf "$source"
}

# first_block LANGUAGE PAGE
first_block() {
    awk -v fence='```'"$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' "$root/docs/$2"
}

c_example() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs alphacalc)
    first_block c api.md >example.c &&
        cc -std=c17 -Wall -Wextra -Wpedantic -Werror example.c "${flags[@]}" -o example &&
        prints_headline env LD_LIBRARY_PATH="$libdir" ./example
}

header_in_cpp() {
    local flags
    read -ra flags < <(pkg-config --cflags --libs alphacalc)
    printf '#include <alphacalc/alphacalc.h>\nint main() { return !alphacalc_version(); }\n' |
        c++ -x c++ -Wall -Wextra -Wpedantic -Werror - "${flags[@]}" -o example-cpp
}

exports_are_the_header() {
    diff <(grep -v '^typedef' "$prefix/include/alphacalc/alphacalc.h" |
        grep -oE '\balphacalc_[a-z_]+\(' | tr -d '(' | sort -u) \
        <(nm --dynamic --defined-only --just-symbols "$libdir/libalphacalc.so.1" | sort)
}

man_page_has_every_option() {
    local command options
    options=$(for command in $("$prefix/bin/alphacalc" --help | awk '/^  [a-z]+  / { print $1 }'); do
        "$prefix/bin/alphacalc" "$command" --help
    done | awk '/^  --/ { print $1 }' | sort -u)
    [[ $options ]] && diff <(echo "$options") \
        <(sed 's/\\-/-/g' "$prefix/share/man/man1/alphacalc.1" | grep -oE -- '--[a-z][a-z-]*' | sort -u)
}

completion_works() {
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/alphacalc"
    COMP_WORDS=(alphacalc sweep --va)
    COMP_CWORD=2 _alphacalc "$prefix/bin/alphacalc" --va sweep
    [[ ${COMPREPLY[*]} == --vary ]]
}

stage_install() {
    local origin prefix libdir
    for origin in archive clone; do
        prefix=$scratch/$origin-prefix
        check "$origin: install" install_from "$origin" || continue
        libdir=$(dirname "$(find "$prefix" -name libalphacalc.so.1)")
        local -x PKG_CONFIG_PATH=$libdir/pkgconfig
        cd "$scratch" || return
        check "$origin: the headline" prints_headline "$prefix/bin/alphacalc" "${headline[@]}"
        check "$origin: the C example" c_example
        check "$origin: the header in C++" header_in_cpp
        check "$origin: only the API is exported" exports_are_the_header
        check "$origin: the man page" man_page_has_every_option
        check "$origin: completion" completion_works
        cd "$root" || return
    done
}
