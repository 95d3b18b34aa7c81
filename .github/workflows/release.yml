# A tag such as v1.2.3 builds the packages and a binary for each platform, tries each, and publishes a release.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  packages:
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
      - name: Check that the tag is the version of the command and of each package
        run: |
          version=${GITHUB_REF_NAME#v}
          test "$(dist/pawl --version)" = "pawl $version"
          test "$(jq --raw-output .version hosts/node/package.json)" = "$version"
          ls dist/*-"${version%%-*}"*.whl
      - name: Try the npm package and the wheel outside the checkout
        working-directory: ${{ runner.temp }}
        env:
          PAWL_HOME: ${{ runner.temp }}/home
        run: |
          npm install --prefix . "$GITHUB_WORKSPACE/dist/pawl.tgz"
          cp "$GITHUB_WORKSPACE/hosts/node/examples/embed.mjs" .
          node embed.mjs
          python -m pip install "$GITHUB_WORKSPACE"/dist/*.whl
          python -c 'import pawl'
      - name: Record the demo
        run: PAWL_RECORD=$PWD/dist/demo.jsonl scripts/demo.sh dist/pawl
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: |
            dist/pawl.wasm
            dist/pawl.tgz
            dist/*.whl
            dist/demo.jsonl
          if-no-files-found: error

  binaries:
    needs: packages
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, program: pawl }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, program: pawl }
          - { platform: macos-aarch64, runner: macos-15, program: pawl }
          - { platform: macos-x86_64, runner: macos-15-intel, program: pawl }
          - { platform: windows-x86_64, runner: windows-2025, program: pawl.exe }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      PLATFORM: ${{ matrix.platform }}
      PROGRAM: ${{ matrix.program }}
    steps:
      - name: Keep line endings, since some files are embedded as they are
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: packages
          path: dist
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip2
      - run: cargo build --release --locked --package pawl
        env:
          PAWL_NPM_PACKAGE: ${{ github.workspace }}/dist/pawl.tgz
      - name: Try the binary
        env:
          PAWL_HOME: ${{ runner.temp }}/home
        run: |
          pawl=target/release/$PROGRAM
          scripts/demo.sh "$pawl"
          # This build compiled a component of its own. It shares a store with the packages' one, so they must agree.
          "$pawl" replay dist/demo.jsonl
          # Installing into pi fails unless the npm package is embedded.
          "$pawl" install pi --yes
          "$pawl" uninstall pi --yes
      - name: Pack it
        run: |
          cp "target/release/$PROGRAM" .
          tar -czf "pawl-$PLATFORM.tar.gz" "$PROGRAM" LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: pawl-${{ matrix.platform }}.tar.gz
          if-no-files-found: error

  publish:
    needs: binaries
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Publish, as a prerelease if the version has a suffix
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          assets=(pawl-*.tar.gz pawl.wasm pawl.tgz *.whl)
          sha256sum "${assets[@]}" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes --prerelease="$PRERELEASE" "${assets[@]}" SHA256SUMS
