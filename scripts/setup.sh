# shellcheck shell=bash
# The set-up that run, test and lint share. It writes to standard error only, and reads no input.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
venv=$root/.venv
missing=()

say() { echo "scree: $*" >&2; }

die() {
    say "$@"
    exit 3
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1 </dev/null) && return
    echo "$output" >&2
    die "this failed: $*"
}

has_program() { command -v "$1" >/dev/null; }
has_library() { pkg-config --exists "$1" 2>/dev/null; }
has_file() { compgen -G "$1" >/dev/null; }

# need PACKAGE TEST...: asking what works, not what dpkg lists, serves other systems too.
need() {
    "${@:2}" || missing+=("$1")
}

need_build_packages() {
    need build-essential has_program cc
    need cmake has_program cmake
    need ninja-build has_program ninja
    need bison has_program bison
    need flex has_program flex
    need pkg-config has_program pkg-config
    need ocl-icd-opencl-dev has_library OpenCL
    need libjansson-dev has_library jansson
    need libutf8proc-dev has_library libutf8proc
    need libxxhash-dev has_library libxxhash
    need zlib1g-dev has_library zlib
    need libopenmpi-dev has_program mpicc
    # A machine that has some driver and lacks nothing else is not made to install PoCL.
    if ((${#missing[@]})); then
        need pocl-opencl-icd has_file '/etc/OpenCL/vendors/pocl*.icd'
    elif [[ -z ${OCL_ICD_VENDORS:-}${OCL_ICD_FILENAMES:-} ]]; then
        need pocl-opencl-icd has_file '/etc/OpenCL/vendors/*.icd'
    fi
}

can_make_venv() { python3 -c 'import ensurepip, venv' 2>/dev/null; }

need_test_packages() {
    need_build_packages
    need check has_library check
    need oclgrind has_program oclgrind
    need python3-venv can_make_venv
}

install_missing() {
    ((${#missing[@]})) || return 0
    has_program apt-get || die "install what Debian calls: ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=120)
    if ((EUID != 0)); then
        has_program sudo || die "as root, run: apt-get install ${missing[*]}"
        apt=(sudo "${apt[@]}")
    fi
    say "installing ${missing[*]}"
    # One dead repository fails the update, yet the packages may well be in another.
    "${apt[@]}" -qq update >&2 </dev/null || true
    quietly "${apt[@]}" install --no-install-recommends "${missing[@]}"
    missing=()
}

# install_python_packages FILE: into .venv, which keeps a copy of FILE to know when it changes.
install_python_packages() {
    local installed=$venv/${1##*/}
    if ! "$venv/bin/python" -c '' 2>/dev/null; then
        quietly python3 -m venv --clear "$venv"
    fi
    cmp -s "$root/$1" "$installed" && return
    say "installing $1 into ${venv#"$root"/}"
    quietly "$venv/bin/python" -m pip install --requirement "$root/$1"
    cp "$root/$1" "$installed"
}

# Two commands that start together take turns with the build folder.
cmake_in_turn() {
    local lock=()
    [[ -d $build ]] || mkdir -p "$build" || die "cannot make $build"
    if has_program flock; then
        lock=(flock "$build")
    fi
    quietly "${lock[@]}" cmake "$@"
}

configure() {
    local generator=()
    [[ -f $build/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake_in_turn -S "$root" -B "$build" "${generator[@]}" "$@"
}

build_target() {
    cmake_in_turn --build "$build" --parallel "$(nproc)" --target "$1"
}
