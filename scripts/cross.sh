#!/bin/sh
# Builds the command for other platforms into dist/cross/TRIPLE/, packs it there, and runs its tests in tests/cross/.
# `./x cross` runs this on x86-64 Linux, once it has built the libraries and this machine's own command.
#
#   windows        run under Wine, with its hooks' lines in PowerShell
#   linux-x86_64   for glibc 2.17; run here, and under qemu on a baseline processor
#   linux-aarch64  for glibc 2.17; run under qemu
#   macos          only checked, since linking needs Apple's frameworks
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
cd "$root"
export PAWL_NPM_PACKAGE="$root/dist/pawl.tgz"

fail() {
    echo "cross.sh: $1" >&2
    exit 2
}

# prepare TRIPLE TOOL...
prepare() {
    rustup target add "$1"
    shift
    scripts/tools.sh "$@"
}

# cargo-zigbuild finds its linker through the first Python on PATH.
with_zig() {
    PATH=$root/.tools/zig/bin:$PATH "$@"
}

# pack TRIPLE FILE
pack() {
    mkdir -p "dist/cross/$1"
    rm -f "dist/cross/$1/$2"
    cp "target/$1/dist/$2" "dist/cross/$1/$2"
    packaging/build.sh "$1" "dist/cross/$1/$2" "dist/cross/$1"
}

# One file at a time, since each Wine prefix takes 700 MB.
run_tests() {
    .tools/node/bin/node --test --test-concurrency=1 "$@"
}

windows() {
    prepare x86_64-pc-windows-gnu node mingw wine powershell
    cargo build --profile dist --locked --package pawl --target x86_64-pc-windows-gnu
    pack x86_64-pc-windows-gnu pawl.exe
    run_tests tests/cross/windows-*.test.mjs
}

# linux CPU
linux() {
    prepare "$1-unknown-linux-gnu" node zig qemu
    with_zig cargo zigbuild --profile dist --locked --package pawl --target "$1-unknown-linux-gnu.2.17"
    pack "$1-unknown-linux-gnu" pawl
    run_tests "tests/cross/linux-$1.test.mjs"
}

macos() {
    prepare aarch64-apple-darwin zig
    with_zig cargo-zigbuild clippy --locked --package pawl --all-targets --target aarch64-apple-darwin -- -D warnings
}

# A build takes long, so a wrong name is refused before the first.
platforms="windows, linux-x86_64, linux-aarch64 and macos"
[ $# -gt 0 ] || fail "usage: scripts/cross.sh PLATFORM... The platforms are $platforms."
for platform; do
    case $platform in
    windows | linux-x86_64 | linux-aarch64 | macos) ;;
    *) fail "there is no platform named '$platform'. There are $platforms." ;;
    esac
done
[ -f "$PAWL_NPM_PACKAGE" ] || fail "dist/pawl.tgz is missing: run \`./x cross\`, which builds it first."

for platform; do
    echo "== $platform"
    case $platform in
    linux-*) linux "${platform#linux-}" ;;
    *) "$platform" ;;
    esac
done
