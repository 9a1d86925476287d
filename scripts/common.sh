# Sourced by the other scripts: installing packages and building.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(binutils libc6-dev libgomp1 make pkg-config libsdl2-dev libpango1.0-dev libdeflate-dev
    libglib2.0-dev libgsl-dev libopenblas-dev liblapacke-dev libhdf5-dev
    libjansson-dev libcsv-dev fonts-dejavu-core)
test_packages=(check xvfb xdotool ffmpeg locales fonts-vlgothic)
clang_packages=(clang-22 libclang-rt-22-dev libomp-22-dev)
cross_packages=(clang-22 lld-22 libc6-dev-arm64-cross libgcc-12-dev-arm64-cross qemu-user)

# Installs those of the named Debian packages that are missing.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here: docs/install.md lists the packages to install yourself." >&2
        return
    fi
    local missing=() package as_root=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
            missing+=("$package")
        fi
    done
    if ((${#missing[@]} == 0)); then
        return
    fi
    echo "Installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        as_root=(sudo)
    fi
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Fails, naming the required version, unless the PATH has a supported CMake and C compiler.
check_toolchain() {
    local version compiler=${CC:-cc}
    version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
    if ! printf '4.4\n%s\n' "$version" | sort -VC; then
        echo "mbsoup needs CMake 4.4 or newer on the PATH; found: ${version:-none}." >&2
        return 1
    fi
    if ! $compiler -E -xc - >/dev/null 2>&1 <<<$'#if __GNUC__ < 16 && __clang_major__ < 22\n#error\n#endif'; then
        version=$($compiler --version 2>/dev/null | head -n 1) || true
        echo "mbsoup needs GCC 16 or Clang 22, or newer, as cc or \$CC; found: ${version:-none}." >&2
        return 1
    fi
}
check_toolchain

cores() {
    getconf _NPROCESSORS_ONLN
}

# build FOLDER TARGET [CMAKE_OPTION]...: quiet unless it fails.
build() {
    local folder=$root/$1 target=$2
    shift 2
    if [[ ! -d $folder ]]; then
        echo "Building in $folder" >&2
    fi
    mkdir -p "$folder"
    if ! { cmake -S "$root" -B "$folder" "$@" &&
        cmake --build "$folder" --target "$target" --parallel "$(cores)"; } \
        >"$folder/build.log" 2>&1; then
        tail -n 60 "$folder/build.log" >&2
        return 1
    fi
}

# need_conda NAME PACKAGE...: installs conda-forge packages in an environment under the user's cache
# directory, unless it has them already, and prints the environment's path.
need_conda() {
    local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mbsoup/$1
    shift
    if [[ $(cat "$prefix/requested" 2>/dev/null) != "$*" ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "micromamba is needed to install $* from conda-forge." >&2
            return 1
        fi
        echo "Installing $* in $prefix" >&2
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
        echo "$*" >"$prefix/requested"
    fi
    echo "$prefix"
}
