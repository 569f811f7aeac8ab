# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stage of .ci/run that installs the last commit with pip, as a user would, into fresh virtual
# environments outside the checkout, and uses what was installed.

pip_offline() {
    pip "$1" --no-index --no-build-isolation --no-cache-dir "${@:2}"
}

pip_from_git() {
    pip_offline install "git+file://$root"
}

# The source is removed first, so that nothing installed can lean on it.
pip_from_wheel() {
    git clone "file://$root" source && pip_offline wheel --no-deps ./source && rm -rf source &&
        pip_offline install alphacalc-*.whl
}

# Hides every library that pkg-config knows of.
names_missing_libraries() {
    local output
    ! output=$(PKG_CONFIG_LIBDIR=/nonexistent pip_from_git 2>&1) && echo "$output" &&
        [[ $output == *'apt-get install'*libmpfr-dev* ]]
}

stage_package() {
    install_packages ccache patchelf python3-{mesonpy,pip,venv,pytest,matplotlib,sklearn,torch}
    # With this, meson compiles the library once for both.
    local -x CCACHE_DIR=${CCACHE_DIR:-$scratch/ccache} PYTHONDONTWRITEBYTECODE=1
    local origin venv outside=$PATH
    for origin in git wheel; do
        venv=$scratch/$origin-venv
        check "$origin: a fresh venv" /usr/bin/python3 -m venv --system-site-packages "$venv" || continue
        local -x PATH=$venv/bin:$outside
        cd "$venv" || return
        [[ $origin == wheel ]] || check "$origin: a missing library is named" names_missing_libraries
        if check "$origin: pip install" "pip_from_$origin"; then
            check "$origin: the command" prints_headline bin/alphacalc "${headline[@]}"
            if [[ $origin == git ]]; then
                check "$origin: the first examples" python -m pytest "$root/tests/python/test_examples.py"
            else
                check "$origin: pytest" python -m pytest "$root/tests/python"
                check "$origin: the manual" python "$root/tests/docs.py" bin/alphacalc --python
            fi
        fi
        cd "$root" || return
    done
}
