#!/bin/sh
# Installs pinned development tools into .tools/. A tool that is already there costs nothing.
#
#   node         .tools/node/bin/node
#   js           node_modules/, from package-lock.json
#   pnpm         .tools/pnpm/node_modules/.bin/pnpm
#   dsh          .tools/dsh/deepseek_harness_runtime/runtime/   (session log v4)
#   dsh-v3       .tools/dsh-v3/, likewise                       (session log v3)
#   dsh-web      .tools/dsh-web/node_modules/, the version of DSH whose web page renders
#   pi, claude-code, codex, gemini-cli, qwen-code, copilot, opencode-1, opencode-2   .tools/NAME/node_modules/
#   mcp-client, google-genai   likewise: the official client libraries
#   chromium     .tools/chromium/chromium: a link to $CHROMIUM, to the one on PATH, or to Debian's
#   python-lint  .tools/python-lint/bin/: ruff and mypy
#   python       .tools/python/bin/python, with what builds, types and tests the wheel
#   python-wheels  .tools/python-wheels/: what the wheel depends on, for installing it offline
#   wheel, uv, pipx   .tools/NAME/bin/NAME: what packs the command's wheel, and what installs it
#   pip-wheel    .tools/pip-wheel/: a pip new enough for pipx, for running it offline
#   actionlint   .tools/actionlint/bin/actionlint
#   oh-my-pi     .tools/oh-my-pi/package/, a peer for the benchmarks
#   secretlint   .tools/secretlint/node_modules/, a peer for redaction
#   detect-secrets  .tools/detect-secrets/bin/, another
#   postgres     .tools/postgres/bin/, which scripts/postgres.sh runs
#   llama-cpp    .tools/llama-cpp/bin/llama-server
#   smollm2      .tools/smollm2/model.gguf
#   zig          .tools/zig/bin/: cargo-zigbuild, and the Python that holds its linker
#   powershell   .tools/powershell/bin/pwsh
#   mingw, wine, qemu   Debian's packages, on PATH: a compiler for Windows, and what runs Windows' and ARM's programs
set -eu

root=$(cd "$(dirname "$0")/.." && pwd)
tools=$root/.tools
PATH=$tools/node/bin:$PATH

fail() {
    echo "tools.sh: $1" >&2
    exit 1
}

# once NAME PIN INSTALLER: runs `INSTALLER FOLDER PIN`, unless that pin was already installed to the end.
once() {
    [ "$(cat "$tools/$1/.pin" 2>/dev/null)" = "$2" ] && return
    echo "tools.sh: installing $1 ($2)" >&2
    mkdir -p "$tools"
    rm -rf "${tools:?}/$1"
    "$3" "$tools/$1" "$2" >&2
    echo "$2" >"$tools/$1/.pin"
}

from_conda() {
    command -v micromamba >/dev/null || fail "micromamba is needed to fetch $2."
    micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "$2"
}

from_conda_or_system() {
    if command -v micromamba >/dev/null; then
        from_conda "$1" "$2"
    elif node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b < 2213 ? 1 : 0)' 2>/dev/null; then
        mkdir -p "$1/bin"
        ln -s "$(command -v node)" "$(command -v npm)" "$1/bin/"
    else
        fail "Node 22.13 or later is needed. Put it on PATH, or install micromamba so that this script can fetch it."
    fi
}

# The pin is a list of packages.
from_npm() {
    mkdir -p "$1"
    npm install --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel=error $2
}

# For a package of which only the source is read: none of its dependencies are needed.
from_npm_alone() {
    mkdir -p "$1/package"
    tar -xzf "$1/$(npm pack --silent --pack-destination "$1" "$2")" -C "$1"
}

# It boots only with these versions of its framework, and npm does not finish resolving it.
dsh_from_pnpm() {
    mkdir -p "$1"
    echo '{ "private": true }' >"$1/package.json"
    printf 'nodeLinker: hoisted\noverrides:\n' >"$1/pnpm-workspace.yaml"
    printf '  "@deepseek-ai/cordis%s": %s\n' '' 4.0.1 -plugin-hmr 1.0.16 -plugin-loader 1.0.2 -plugin-include 1.0.6 -plugin-timer 1.1.3 >>"$1/pnpm-workspace.yaml"
    (cd "$1" && "$tools/pnpm/node_modules/.bin/pnpm" add --ignore-scripts --silent "$2")
}

from_pypi() {
    python3 -m pip --version >/dev/null 2>&1 || fail "Python 3 with pip is needed to fetch $2."
    python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --no-deps --target "$1" "$2"
}

# The pin is a list of packages.
into_venv() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check $2
}

as_wheels() {
    install python
    "$tools/python/bin/pip" download --quiet --disable-pip-version-check --only-binary :all: --dest "$1" "$2"
}

from_hugging_face() {
    python3 -m venv "$1/python"
    "$1/python/bin/pip" install --quiet --disable-pip-version-check gguf==0.19.0 huggingface_hub==2.8.0 safetensors==0.8.0
    HF_HUB_CACHE=$1/download "$1/python/bin/python" "$root/scripts/to_gguf.py" "$2" "$1/model.gguf"
    rm -rf "$1/python" "$1/download"
}

from_lock_file() {
    (cd "$root" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
    mkdir -p "$1"
}

find_chromium() {
    command -v "${CHROMIUM:-chromium}" || { [ -z "${CHROMIUM:-}" ] && { command -v chromium-browser || command -v google-chrome; }; }
}

link_chromium() {
    if ! find_chromium >/dev/null; then
        [ -z "${CHROMIUM:-}" ] || fail "CHROMIUM names '$CHROMIUM', which is no program."
        { command -v apt-get && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends chromium; } >&2 ||
            fail "Chromium is needed. Put it on PATH, name it in CHROMIUM, or run this as root on Debian."
    fi
    mkdir -p "$tools/chromium"
    ln -sf "$(realpath -s "$(find_chromium)" 2>/dev/null || find_chromium)" "$tools/chromium/chromium"
}

# The arguments are packages. They go into the system, so dpkg knows whether they are there.
from_debian() {
    missing=
    for package; do
        [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "tools.sh: installing$missing" >&2
    { command -v apt-get >/dev/null && apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends $missing; } >&2 ||
        fail "Debian's packages are needed, and could not be installed. On Debian or Ubuntu, run: sudo apt-get install$missing"
}

with_node() {
    install node
    once "$@"
}

install() {
    case $1 in
    node) once node nodejs=22.22 from_conda_or_system ;;
    js)
        [ -d "$root/node_modules" ] || rm -rf "$tools/js"
        with_node js "$(cksum <"$root/package-lock.json")" from_lock_file
        ;;
    pnpm) with_node pnpm pnpm@10.28.2 from_npm ;;
    dsh) once dsh deepseek-harness-runtime-bin==0.2.1rc2 from_pypi ;;
    dsh-v3) once dsh-v3 deepseek-harness-runtime-bin==0.1.5rc1 from_pypi ;;
    dsh-web) install pnpm && once dsh-web @deepseek-ai/dsh@0.1.0-rc.8 dsh_from_pnpm ;;
    pi) with_node pi @earendil-works/pi-coding-agent@1.10.0 from_npm ;;
    claude-code) with_node claude-code @anthropic-ai/claude-code@2.1.358 from_npm ;;
    codex) with_node codex @openai/codex@0.177.3 from_npm ;;
    gemini-cli) with_node gemini-cli @google/gemini-cli@0.72.0 from_npm ;;
    qwen-code) with_node qwen-code @qwen-code/qwen-code@0.24.4 from_npm ;;
    copilot) with_node copilot @github/copilot-linux-x64@1.0.102 from_npm ;;
    opencode-1) with_node opencode-1 opencode-linux-x64@1.19.5 from_npm ;;
    opencode-2) with_node opencode-2 @opencode/cli-linux-x64@2.2.5 from_npm ;;
    mcp-client) with_node mcp-client @modelcontextprotocol/client@2.6.0 from_npm ;;
    google-genai) with_node google-genai @google/genai@3.12.0 from_npm ;;
    chromium) link_chromium ;;
    python-lint) once python-lint 'ruff==0.17.8 mypy==2.5.0' into_venv ;;
    wheel) once wheel wheel==0.48.0 into_venv ;;
    uv) once uv uv==0.14.0 into_venv ;;
    pipx) once pipx pipx==1.21.8 into_venv ;;
    pip-wheel) once pip-wheel pip==26.3.1 as_wheels ;;
    actionlint) once actionlint actionlint=1.7.12 from_conda ;;
    python) once python 'build==1.6.1 flit_core==4.2.0 openai==3.76.1 psycopg[binary]==3.3.11 pytest==9.2.0 wasmtime==51.0.0' into_venv ;;
    python-wheels) once python-wheels wasmtime==51.0.0 as_wheels ;;
    oh-my-pi) with_node oh-my-pi @oh-my-pi/pi-ai@18.2.11 from_npm_alone ;;
    secretlint)
        rule=@secretlint/secretlint-rule
        with_node secretlint "@secretlint/core@13.1.0 $rule-preset-recommend@13.1.0 $rule-secp256k1-privatekey@12.3.1" from_npm
        ;;
    detect-secrets) once detect-secrets detect-secrets==1.5.0 into_venv ;;
    postgres) once postgres postgresql=18.6 from_conda ;;
    llama-cpp) once llama-cpp 'llama.cpp=9222=cpu*' from_conda ;;
    smollm2) once smollm2 HuggingFaceTB/SmolLM2-135M-Instruct from_hugging_face ;;
    zig) once zig 'cargo-zigbuild==0.24.1 ziglang==0.17.1' into_venv ;;
    powershell) once powershell powershell=7.6.6 from_conda ;;
    mingw) from_debian gcc-mingw-w64-x86-64 ;;
    wine) from_debian wine wine64 ;;
    qemu) from_debian qemu-user libc6-arm64-cross libgcc-s1-arm64-cross ;;
    *) fail "there is no tool named '$1'. The names are at the top of this script." ;;
    esac
}

[ $# -gt 0 ] || fail "usage: scripts/tools.sh NAME..."
for name; do install "$name"; done
