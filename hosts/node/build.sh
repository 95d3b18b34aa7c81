#!/bin/sh
# Packs dist/pawl.wasm into dist/pawl.tgz. With --check it only checks types, and needs no component.
set -eu

cd "$(dirname "$0")"
root=$(cd ../.. && pwd)
"$root/scripts/tools.sh" node js
PATH=$root/.tools/node/bin:$root/node_modules/.bin:$PATH

if [ "${1:-}" = --check ]; then
    # The extension is checked against pi's own declarations.
    "$root/scripts/tools.sh" pi
    jco types "$root/wit" --name pawl --instantiation sync --out-dir component --quiet
    tsc --project ../web
    tsc --project "$root/scripts/generate"
    exec tsc --noEmit
fi

if [ ! -f "$root/dist/pawl.wasm" ]; then
    echo "build.sh: dist/pawl.wasm is missing. ./x dist builds it." >&2
    exit 1
fi

rm -rf component lib web node_modules
jco transpile "$root/dist/pawl.wasm" --name pawl --instantiation sync --no-wasi-shim --base64-cutoff 0 --out-dir component --quiet
tsc --noCheck
cp "$root/LICENSE" .
cp -R ../web web
rm web/tsconfig.json web/base/protocol.d.ts

# pg travels inside the tarball, since `pawl install` only unpacks it. The versions are those of the lock file.
mkdir node_modules
for package in $(cd "$root" && npm query '#pg, #pg *' | node -p 'JSON.parse(fs.readFileSync(0)).map((it) => it.location).join(" ")'); do
    cp -R "$root/$package" node_modules/
done

# Renamed into place, so that nobody reads half a tarball.
mv "$root/dist/$(npm pack --silent --pack-destination "$root/dist")" "$root/dist/pawl.tgz"
