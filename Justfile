# Every recipe builds the whole workspace in one profile, so that the dependencies are compiled once. Only the
# command that is shipped has another.
export CARGO_TARGET_DIR := justfile_directory() / "target"
cargo_flags := "--release --workspace --locked"
node := ".tools/node/bin/node --no-warnings"

[private]
default:
    @just --list --unsorted

# Cut a loop, recall a lesson, learn a pitfall and warn of it, in a temporary home. Needs only Rust
demo: build
    @scripts/demo.sh target/release/pawl

# Unit tests, and tests through the built component and command. Needs only Rust
test *filter:
    cargo test {{ cargo_flags }} -- {{ filter }}

# Write the TypeScript and Python types and the reference pages from the protocol crate. --check only names what is stale
generate *flags:
    scripts/tools.sh node js python-lint
    mkdir -p target/tmp
    cargo run --quiet --locked --package pawl-protocol --features schema --example schema >target/tmp/protocol.json
    {{ node }} --experimental-strip-types scripts/generate/main.ts target/tmp/protocol.json {{ flags }}

# Formatters, linters and type checkers
lint: (generate "--check")
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --test postgres --locked -- -D warnings
    cargo clippy --package pawl-compiler --features cranelift --locked -- -D warnings
    cargo clippy --package pawl-guest --target wasm32-wasip2 --locked -- -D warnings
    cargo fmt --manifest-path tests/fuzz/Cargo.toml --check
    cargo clippy --manifest-path tests/fuzz/Cargo.toml --locked -- -D warnings
    scripts/tools.sh node js python-lint actionlint
    {{ node }} node_modules/.bin/biome ci
    hosts/node/build.sh --check
    hosts/python/build.sh --check
    packaging/build.sh --check
    .tools/python-lint/bin/ruff check --no-cache scripts fixtures
    .tools/python-lint/bin/ruff format --no-cache --check scripts fixtures
    .tools/python-lint/bin/mypy --strict --ignore-missing-imports --cache-dir /dev/null scripts
    .tools/actionlint/bin/actionlint

# Measure on the corpora, and fail if a figure is worse than the recorded one. --record writes them anew
eval corpus="../shared/corpus" *flags: build
    target/release/pawl-eval "{{ corpus }}" {{ flags }}

# Fit the weights of the estimate and of a file's chance, and print them
fit corpus="../shared/corpus": build
    target/release/pawl-eval "{{ corpus }}" --fit

# Time pawl beside its peers: every part, or those named
bench corpus="../shared/corpus" *parts="guard memory team node python hooks start proxy secrets busy": dist
    scripts/tools.sh oh-my-pi postgres
    for part in {{ parts }}; do case $part in \
        guard | memory) target/release/pawl-bench $part "{{ corpus }}" ;; \
        team) scripts/postgres.sh with target/release/pawl-bench team "{{ corpus }}" ;; \
        python | secrets | busy | start) {{ node }} benches/node/$part.mjs "{{ corpus }}" ;; \
        node) {{ node }} --expose-gc benches/node/bench.mjs "{{ corpus }}" ;; \
        *) {{ node }} benches/node/$part.mjs ;; \
    esac || exit; done

# Fuzz the parsers, for so many seconds each
fuzz seconds="180" *targets="transcripts event_streams imports console drafts":
    tests/fuzz/run.sh {{ seconds }} {{ targets }}

# Drive real harnesses, a browser and PostgreSQL with what dist holds. Only the model is scripted
e2e *files="tests/e2e/*.test.mjs": dist
    scripts/tools.sh node js pnpm mcp-client google-genai chromium postgres python python-wheels python-lint uv pipx pip-wheel
    scripts/tools.sh dsh dsh-v3 dsh-web pi claude-code codex gemini-cli qwen-code copilot opencode-1 opencode-2
    scripts/postgres.sh with cargo test {{ cargo_flags }} --test postgres
    {{ node }} --test --test-concurrency=2 --test-reporter=spec {{ files }}

# Build dist/pawl and the packages that carry it, dist/pawl.wasm, the npm package dist/pawl.tgz and the pure wheel
dist: libraries
    PAWL_NPM_PACKAGE="$PWD/dist/pawl.tgz" cargo build --profile dist --package pawl --locked
    rm -f dist/pawl && cp target/dist/pawl dist/pawl
    packaging/build.sh "$(rustc --print host-tuple)" dist/pawl dist

# Build for other platforms into dist/cross, and try them under Wine and qemu: all, or those named
cross *platforms="windows linux-x86_64 linux-aarch64 macos": libraries
    scripts/cross.sh {{ platforms }}

[private]
libraries: build
    mkdir -p dist
    cp "target/guest/wasm32-wasip2/component/pawl_guest.wasm" dist/pawl.wasm
    hosts/node/build.sh
    hosts/python/build.sh

[private]
build:
    cargo build {{ cargo_flags }}
