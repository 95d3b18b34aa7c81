# A tag such as v1.2.3 builds, tests and packs the command on each platform, and attaches all of it to a GitHub release.
# Nothing goes to a registry. Started by hand, it does everything but make the release.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # The component, and the npm package and the wheel that carry it. They serve every platform.
  libraries:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      - run: ./x dist
      - name: Check that the tag is the version of the command and of each library
        if: github.ref_type == 'tag'
        run: |
          version=${GITHUB_REF_NAME#v}
          test "$(dist/pawl --version)" = "pawl $version"
          test "$(jq --raw-output .version hosts/node/package.json)" = "$version"
          ls dist/pawl-"${version%%-*}"*-any.whl
      - name: Try the libraries outside the checkout
        working-directory: ${{ runner.temp }}
        env:
          PAWL_HOME: ${{ runner.temp }}/home
        run: |
          npm install --prefix . "$GITHUB_WORKSPACE/dist/pawl.tgz"
          cp "$GITHUB_WORKSPACE/hosts/node/examples/embed.mjs" .
          node embed.mjs
          python -m pip install "$GITHUB_WORKSPACE"/dist/pawl-*-any.whl
          python -c 'import pawl'
      - name: Record the demo
        run: PAWL_RECORD=$PWD/dist/demo.jsonl scripts/demo.sh dist/pawl
      - uses: actions/upload-artifact@v4
        with:
          name: libraries
          path: |
            dist/pawl.wasm
            dist/pawl.tgz
            dist/pawl-*-any.whl
            dist/demo.jsonl
          if-no-files-found: error

  command:
    needs: libraries
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: macos-aarch64, runner: macos-15, target: aarch64-apple-darwin }
          - { platform: macos-x86_64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: windows-x86_64, runner: windows-2025, target: x86_64-pc-windows-msvc, suffix: .exe }
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 150
    env:
      PLATFORM: ${{ matrix.platform }}
      TARGET: ${{ matrix.target }}
      BINARY: target/${{ matrix.target }}/dist/pawl${{ matrix.suffix }}
    steps:
      - name: Keep line endings, since some files are embedded as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v5
        with:
          name: libraries
          path: dist
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      - run: python -m pip install wheel==0.48.0 uv==0.14.0

      - name: Build against glibc 2.17
        if: runner.os == 'Linux'
        env:
          PAWL_NPM_PACKAGE: ${{ github.workspace }}/dist/pawl.tgz
        run: |
          python -m pip install cargo-zigbuild==0.24.1 ziglang==0.17.1
          cargo zigbuild --profile dist --locked --package pawl --target "$TARGET.2.17"
      - name: Build
        if: runner.os != 'Linux'
        env:
          PAWL_NPM_PACKAGE: ${{ github.workspace }}/dist/pawl.tgz
          # Windows does not come with Visual C++'s runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -Ctarget-feature=+crt-static
        run: cargo build --profile dist --locked --package pawl --target "$TARGET"

      - name: Try the binary
        env:
          PAWL_HOME: ${{ runner.temp }}/home
        run: |
          scripts/demo.sh "$BINARY"
          # This build compiled a component of its own. It shares a store with the libraries' one, so they must agree.
          "$BINARY" replay dist/demo.jsonl
          # Installing into pi fails unless the npm package is embedded.
          "$BINARY" install pi --yes
          "$BINARY" uninstall pi --yes

      - name: Pack it
        env:
          PAWL_SYSTEM_TOOLS: "1"
        run: |
          packaging/build.sh "$TARGET" "$BINARY" packed
          tar -czf "packed/pawl-$PLATFORM.tar.gz" LICENSE -C "$(dirname "$BINARY")" "$(basename "$BINARY")"
      - name: Check that the wheel serves glibc 2.17
        if: runner.os == 'Linux'
        run: ls packed/pawl_cli-*-manylinux_2_17_*.whl
      - name: Try the wheel and the npm packages outside the checkout
        env:
          PAWL_HOME: ${{ runner.temp }}/home
          UV_TOOL_DIR: ${{ runner.temp }}/uv
          UV_TOOL_BIN_DIR: ${{ runner.temp }}/bin
        run: |
          cp -R packed fixtures scripts/demo.sh "$RUNNER_TEMP"
          cd "$RUNNER_TEMP"
          uv tool install --offline packed/pawl_cli-*.whl
          ./demo.sh bin/pawl
          npx --offline --yes ./packed/pawl-cli-*.tgz install claude-code --yes
          home/bin/pawl uninstall claude-code --yes
          npm install --offline --prefix launcher ./packed/npm-registry/*.tgz
          ./demo.sh launcher/node_modules/.bin/pawl
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: packed
          if-no-files-found: error

      - name: Test, as ./x test does
        run: cargo test --release --workspace --locked --no-fail-fast

  release:
    if: github.event_name == 'push'
    needs: command
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: artifacts
      - name: Make the release, a prerelease if the version has a suffix
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          mkdir assets npm-registry
          cp artifacts/libraries/pawl* artifacts/*/pawl-*.tar.gz artifacts/*/pawl_cli-*.whl artifacts/*/pawl-cli-*.tgz assets
          # These are of use only in a registry, so they share one archive. Every platform has packed the same launcher.
          cp artifacts/*/npm-registry/pawl-binary-*.tgz artifacts/linux-x86_64/npm-registry/pawl-cli-*.tgz npm-registry
          tar -cf assets/npm-registry.tar npm-registry
          cd assets
          sha256sum pawl* npm-registry.tar >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" ./*
