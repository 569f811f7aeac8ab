# shellcheck shell=bash
# What scripts/run, scripts/test and .ci/run share. It writes to standard error alone, and leaves
# standard input unread.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

build_packages=(gcc libc6-dev meson ninja-build pkg-config
    libgsl-dev libgmp-dev libmpfr-dev libflint-arb-dev libjansson-dev libcubature-dev libcsv-dev
    libopenblas-pthread-dev liblapacke-dev)
needed=()

say() {
    echo "alphacalc: $*" >&2
}

give_up() {
    say "$*"
    exit 1
}

# Installs those of the build packages, and of the packages given, that are missing.
install_packages() {
    needed=("${build_packages[@]}" "$@")
    command -v apt-get >/dev/null || return 0

    local package installed missing=() sudo=()
    installed=$(dpkg-query --show --showformat='<${Package} ${db:Status-Status}>' "${needed[@]}" \
        2>/dev/null) || true
    for package in "${needed[@]}"; do
        [[ $installed == *"<$package installed>"* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    ((EUID == 0)) || sudo=(sudo)
    say "installing missing packages${sudo:+ with sudo}: ${missing[*]}"
    local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    # One unreachable source need not stop the rest.
    "${apt[@]}" update </dev/null >&2 || true
    quietly "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" ||
        give_up "that failed; as root, run: apt-get install ${missing[*]}"
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) || {
        echo "$output" >&2
        return 1
    }
}

# Runs a step of the build, after any that another script is running: both ends of a pipe may
# be scripts/run.
build_step() {
    local lock=()
    command -v flock >/dev/null && lock=(flock "$root/meson.build")
    quietly "${lock[@]}" "$@" ||
        give_up "the build failed. It needs these, by their Debian names: ${needed[*]}"
}

configure() {
    [[ -f $build/build.ninja ]] && return
    say "building in $build"
    build_step meson setup "$build" "$root" "$@"
}
