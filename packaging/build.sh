#!/bin/sh
# Packs a built command into a wheel and npm packages. TARGET is the Rust triple that BINARY was built for.
# With --check it only lints and checks types.
#
#   OUT_DIR/pawl_cli-VERSION-py3-none-TAG.whl                 for uv, pipx and pip
#   OUT_DIR/pawl-cli-OS-CPU-VERSION.tgz                       for npx and npm, from the file
#   OUT_DIR/npm-registry/pawl-cli-VERSION.tgz                 the launcher, for an install by name on any platform
#   OUT_DIR/npm-registry/pawl-binary-OS-CPU-VERSION.tgz       its optional dependency
#
# It fetches its tools into .tools/. With PAWL_SYSTEM_TOOLS=1, as on Windows, it uses npm and python from PATH
# instead: Python 3.11 or later, with the package `wheel`.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$here")

if [ "${1:-}" = --check ]; then
    "$root/scripts/tools.sh" node js python-lint wheel
    PATH=$root/.tools/node/bin:$root/node_modules/.bin:$root/.tools/python-lint/bin:$PATH
    cd "$here"
    ruff check --no-cache .
    ruff format --no-cache --check .
    mypy --strict --python-executable "$root/.tools/wheel/bin/python" --cache-dir "$root/target/tmp/mypy-packaging" .
    exec tsc --project npm
fi

if [ $# -ne 3 ]; then
    echo "usage: packaging/build.sh TARGET BINARY OUT_DIR" >&2
    exit 2
fi

if [ -z "${PAWL_SYSTEM_TOOLS:-}" ]; then
    "$root/scripts/tools.sh" node wheel
    PATH=$root/.tools/wheel/bin:$root/.tools/node/bin:$PATH
fi
exec python -B "$here/pack.py" "$@"
