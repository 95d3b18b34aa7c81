#!/bin/sh
# run.sh SECONDS TARGET...: fuzzes each target from its seeds. What it finds is kept in target/fuzz.
set -eu

cd "$(dirname "$0")/../.."
seconds=$1
shift
PATH=$PWD/.tools/cargo-fuzz/bin:$PATH
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --version 0.13.2 --locked --debug --root .tools/cargo-fuzz

for target; do
    found=target/fuzz/found/$target
    mkdir -p "$found"
    case $target in
    transcripts) seeds="fixtures/transcripts tests/fuzz/seeds/transcripts" ;;
    imports) seeds="tests/fuzz/seeds/imports $found-seeds" && mkdir -p "$found-seeds" && split -l 3 fixtures/stores/format-1.jsonl "$found-seeds/" ;;
    *) seeds=tests/fuzz/seeds/$target ;;
    esac
    # The parsers hold no unsafe code, and without a sanitizer the stable compiler will do.
    cargo fuzz run --fuzz-dir tests/fuzz --target-dir target/fuzz --sanitizer none --debug-assertions --codegen-units 16 "$target" "$found" $seeds -- \
        -max_total_time="$seconds" -close_fd_mask=2 -verbosity=0 -print_final_stats=1 -max_len=20000 -timeout=10 -rss_limit_mb=512 -artifact_prefix="$found-"
done
