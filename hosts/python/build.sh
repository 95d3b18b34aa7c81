#!/bin/sh
# Packs dist/pawl.wasm into a wheel in dist/. With --check it only lints and checks types, and needs no component.
set -eu

cd "$(dirname "$0")"
root=$(cd ../.. && pwd)
"$root/scripts/tools.sh" python
python=$root/.tools/python/bin/python

if [ "${1:-}" = --check ]; then
    "$root/scripts/tools.sh" python-lint
    PATH=$root/.tools/python-lint/bin:$PATH
    set -- --no-cache --config pyproject.toml . "$root/tests/e2e" "$root/benches/python"
    ruff check "$@"
    ruff format --check "$@"
    exec mypy --strict --python-executable "$python" --cache-dir "$root/target/tmp/mypy" src examples "$root/benches/python"
fi

if [ ! -f "$root/dist/pawl.wasm" ]; then
    echo "build.sh: dist/pawl.wasm is missing. ./x dist builds it." >&2
    exit 1
fi

cp "$root/dist/pawl.wasm" src/pawl/
cp "$root/LICENSE" .
rm -f "$root"/dist/pawl-*.whl
"$python" -m build --quiet --wheel --no-isolation --outdir "$root/dist"
