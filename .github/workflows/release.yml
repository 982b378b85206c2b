# A tag such as v0.3.0 builds binaries and wheels, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: PyO3/maturin-action@v1
        with:
          args: --profile dist --out dist
          manylinux: "2_28"
          rust-toolchain: stable
      - name: Try the wheel
        run: |
          pip install --no-index --find-links dist crawlite
          [ "$GITHUB_REF_TYPE" != tag ] || [ "$(crawlite --version)" = "crawlite ${GITHUB_REF_NAME#v}" ]
          crawlite crawl sample_site
          crawlite search Paris
      - name: Pack the wheel's binary for those without pip
        run: |
          python -m zipfile --extract dist/*.whl wheel
          mkdir archive
          cp wheel/*.data/scripts/crawlite* LICENSE archive
          chmod +x archive/crawlite*
          tar -czf "dist/crawlite-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C archive .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag
        env:
          GH_TOKEN: ${{ github.token }}
