# shellcheck shell=bash
# The set-up that run, test and lint share. It writes to standard error only, and reads no input.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
venv=$root/.venv
missing=()
wanted=()
build_options=()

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

# want PACKAGE TEST...: the work goes on without one that cannot be installed.
want() {
    "${@:2}" || wanted+=("$1")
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
    want libopenmpi-dev has_program mpicc
    want openmpi-bin has_program mpirun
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
    # For the tests of an installed copy.
    want g++ has_program c++
    want dpkg-dev has_program dpkg-shlibdeps
    want file has_program file
    want man-db has_program man
    want locales has_file /usr/share/i18n/locales/tr_TR
    want zsh has_program zsh
    want fish has_program fish
}

has_clang_runtime() { has_file "$(clang --print-runtime-dir 2>/dev/null)/libclang_rt.fuzzer*"; }

# instrument sanitizers|coverage: what follows builds in a folder of that name.
instrument() {
    build=$root/build/$1
    build_options=("-DSCREE_INSTRUMENT=$1")
    if [[ $1 == sanitizers ]]; then
        need clang has_program clang
        need libclang-rt-dev has_clang_runtime
        need llvm has_file '/usr/bin/llvm-symbolizer*'
        build_options+=(-DCMAKE_C_COMPILER=clang)
    else
        need gcovr has_program gcovr
    fi
}

apt_get() {
    local sudo=()
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=120 "$@"
}

apt_install() {
    say "installing $*"
    # One dead repository fails the update, yet the packages may well be in another.
    apt_get -qq update >&2 </dev/null || true
    quietly apt_get install --no-install-recommends "$@"
}

# Asks for no password, and tries once for each build folder, so that later runs start at once.
install_wanted() {
    local tried=$build/tried-packages package untried=()
    for package in "${wanted[@]}"; do
        grep -qsxF "$package" "$tried" || untried+=("$package")
    done
    ((${#untried[@]})) || return 0
    if has_program apt-get && { ((EUID == 0)) || sudo -n true 2>/dev/null; } &&
        (apt_install "${untried[@]}"); then
        return
    fi
    say "going on without what Debian calls: ${untried[*]}"
    make_build_folder
    printf '%s\n' "${untried[@]}" >>"$tried"
}

install_missing() {
    if ((${#missing[@]})); then
        has_program apt-get || die "install what Debian calls: ${missing[*]}"
        ((EUID == 0)) || has_program sudo || die "as root, run: apt-get install ${missing[*]}"
        apt_install "${missing[@]}"
    fi
    install_wanted
    missing=() wanted=()
}

# pip_install ARGS: by uv, in half of pip's time, unless pip is set to an index that uv would miss.
pip_install() {
    local pip=("$venv/bin/python" -m pip)
    if [[ $("${pip[@]}" config list) != *index* ]]; then
        [[ -x $venv/bin/uv ]] || "${pip[@]}" install uv
        "$venv/bin/uv" pip install --python "$venv/bin/python" "$@" && return
    fi
    "${pip[@]}" install --no-compile "$@"
}

# install_python_packages FILE [ARGS]: into .venv, which keeps a copy of FILE to see it change.
install_python_packages() {
    local installed=$venv/${1##*/}
    if ! "$venv/bin/python" -c '' 2>/dev/null; then
        quietly python3 -m venv --clear "$venv"
    fi
    cmp -s "$root/$1" "$installed" && return
    say "installing $1 into ${venv#"$root"/}"
    quietly pip_install --requirement "$root/$1" "${@:2}"
    cp "$root/$1" "$installed"
}

# In a folder of its own, where neither mypy nor a running test meets it half installed.
install_torch() {
    (install_python_packages tests/torch-requirements.txt --upgrade --target "$venv/torch" \
        --constraint "$root/tests/requirements.txt") && return
    rm -rf "$venv/torch"
    say "PyTorch could not be installed, so its tests are skipped"
}

make_build_folder() {
    [[ -d $build ]] || mkdir -p "$build" || die "cannot make $build"
}

# Two commands that start together take turns with the build folder.
cmake_in_turn() {
    local lock=()
    make_build_folder
    if has_program flock; then
        lock=(flock "$build")
    fi
    quietly "${lock[@]}" cmake "$@"
}

configure() {
    local generator=()
    [[ -f $build/CMakeCache.txt ]] || generator=(-G Ninja)
    cmake_in_turn -S "$root" -B "$build" "${generator[@]}" "${build_options[@]}" "$@"
    mpi_compiler >"$build/mpi-compiler"
}

mpi_compiler() { command -v mpicc || true; }

# CMake by itself does not notice that MPI has come.
is_configured() {
    [[ -f $build/mpi-compiler && $(<"$build/mpi-compiler") == "$(mpi_compiler)" ]]
}

build_target() {
    cmake_in_turn --build "$build" --parallel "$(nproc)" --target "$1"
}
