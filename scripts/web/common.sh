# Sourced by the scripts that build and check the page: installs the toolchain and the libraries.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
cd "$root"

need ninja-build meson make pkg-config dpkg-dev debian-archive-keyring fonts-dejavu-core
emscripten=$(need_conda emscripten emscripten=4.0.9)
# Emscripten's own Binaryen, version 117, cannot optimise what its Clang emits.
EM_BINARYEN_ROOT=$(need_conda binaryen binaryen=121)
export EM_BINARYEN_ROOT

# The libraries are rebuilt whenever their recipes change.
libraries=${XDG_CACHE_HOME:-$HOME/.cache}/mbsoup/web-$(sha256sum <scripts/web/build-libraries | cut -c1-12)

# Runs a command with Emscripten first on the PATH; its environment has a Node.js and a Python of its own.
run_with_emscripten() {
    PATH=$emscripten/bin:$PATH PKG_CONFIG_LIBDIR=$libraries/prefix/lib/pkgconfig PKG_CONFIG_PATH='' "$@"
}

if [[ package-lock.json -nt node_modules/.package-lock.json ]]; then
    npm ci --silent --no-audit --no-fund
fi
