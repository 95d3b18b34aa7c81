#!/bin/sh
# Runs a recipe of the Justfile, first adding what a machine with only Rust lacks.
set -eu
cd "$(dirname "$0")"
[ -d "$(rustc --print target-libdir --target wasm32-wasip2)" ] || rustup target add wasm32-wasip2
PATH=$PATH:$PWD/.tools/just/bin
command -v just >/dev/null || cargo install just --version 1.59.0 --locked --debug --root .tools/just
exec just "$@"
