# A tag such as v0.2.0 builds and tests every package, and drafts a release that holds them. It publishes nothing.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95.0"

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: The tag is the crate's version, and the metadata names this repository
        run: |
          need() { grep --fixed-strings "$2" "$1" || { echo "::error file=$1::it must have $2"; exit 1; }; }
          need Cargo.toml "version = \"${GITHUB_REF_NAME#v}\""
          need server.json "\"version\": \"${GITHUB_REF_NAME#v}\""
          need Cargo.toml "repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\""
          need server.json "\"io.github.$GITHUB_REPOSITORY_OWNER/lodemap\""
          need README.md "mcp-name: io.github.$GITHUB_REPOSITORY_OWNER/lodemap"
      - run: tests/install

  wheel:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # So that it starts without the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - run: pip install -r packaging/requirements.txt
      - if: runner.os == 'Linux'
        run: maturin build --release --target "$TARGET" --out dist --zig --compatibility manylinux2014
      - if: runner.os != 'Linux'
        run: maturin build --release --target "$TARGET" --out dist
      - name: It installs, and answers about its own source
        run: |
          pip install --no-index --find-links dist lodemap
          lodemap explore Workspace.open --view callers > "$RUNNER_TEMP/answer.txt"
          grep crates/cli/src/hosting/setup.rs "$RUNNER_TEMP/answer.txt"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*.whl
          if-no-files-found: error

  pack:
    needs: wheel
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: packaging/pack.py dist
      - run: tests/install dist
      - run: cp server.json dist
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist

  draft:
    needs: pack
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
