# shellcheck shell=bash
# What the scripts share: ways to install their tools. `use_wine` is called from the root.

installed=${XDG_CACHE_HOME:-$HOME/.cache}/ferromars-ci

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# Installs Debian's packages, unless the command that they give is there.
need() {
  command -v "$1" >/dev/null && return
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${@:2}" >/dev/null
}

# Makes a folder of its own with these packages of conda-forge's, unless it has the file that they give.
fetch() {
  [ -e "$installed/$1/$2" ] || micromamba create --quiet --yes --prefix "$installed/$1" --channel conda-forge "${@:3}"
}

# The same for a command, which is put on the PATH.
take() {
  fetch "$1" "bin/$2" "${@:3}"
  export PATH="$installed/$1/bin:$PATH"
}

# Puts the Python packages of a list on the PATH.
use_python_tools() {
  python3 -m venv .venv
  export PATH="$PWD/.venv/bin:$PATH"
  pip install --quiet --requirement "$1"
}

# Makes `cargo` able to build for a target. Where rustup cannot, it is conda-forge's.
use_target() {
  local version=1.94.0
  if [ -d "$(rustc --print target-libdir --target "$1")" ] || rustup target add "$1"; then
    return
  elif [ "$1" = x86_64-pc-windows-gnu ]; then
    # It has this standard library only as source.
    take rust-source-$version cargo rust=$version rust-src=$version
    export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=std
  else
    take "rust-$1-$version" cargo rust=$version "rust-std-$1=$version"
  fi
}

# Installs qemu-user, and the libraries that AArch64's programs need under it.
use_qemu() {
  need qemu-aarch64 qemu-user
  need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  export QEMU_LD_PREFIX=/usr/aarch64-linux-gnu
}

# Installs MinGW and Wine, and starts a Wine of the project's own, which ends when this shell does.
use_wine() {
  need x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64
  need /usr/lib/wine/wine64 wine64
  export WINE=$PWD/.ci/wine WINEPREFIX=$installed/wine WINEDEBUG=-all LC_ALL=C.UTF-8
  export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  mkdir -p "$WINEPREFIX"
  # Or the first program would start Wine's services, which would keep its pipes open.
  /usr/lib/wine/wineserver64 --persistent || true
  trap '/usr/lib/wine/wineserver64 --kill' EXIT
  "$WINE" wineboot --init >/dev/null 2>&1
  local library=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
  [ -f "$library" ] || x86_64-w64-mingw32-gcc -shared .ci/process_prng.c -o "$library"
}
