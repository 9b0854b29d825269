# Builds and tests the artefacts of a tagged version, and publishes nothing. See CONTRIBUTING.md.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  make-on-linux:
    runs-on: ubuntu-24.04
    # The scripts install Debian's packages.
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: |
          apt-get update && apt-get install --yes python3-venv
          git config --global --add safe.directory "$PWD"
      - run: .ci/release --tag "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: made-on-linux
          path: target/dist

  make-on-macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: softwareupdate --install-rosetta --agree-to-license
      - run: cargo test --locked
      - run: .ci/release --tag "$GITHUB_REF_NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: made-on-macos
          path: target/dist

  test-without-emulators:
    needs: make-on-linux
    strategy:
      fail-fast: false
      matrix:
        system: [windows-2025, ubuntu-24.04-arm]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: made-on-linux
          path: target/dist
      - run: pip install --requirement release/requirements.txt
      - run: pytest release/tests
      - run: cargo test --locked

  gather:
    needs: [make-on-macos, test-without-emulators]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: made-on-*
      - run: |
          mkdir all
          mv made-on-*/ferromars-* all
          cat made-on-*/SHA256SUMS > all/SHA256SUMS
          cd all && sha256sum --check SHA256SUMS
      - uses: actions/upload-artifact@v4
        with:
          name: ferromars-${{ github.ref_name }}
          path: all
