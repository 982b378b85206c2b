# Runs .ci/run: formatting, lints and all tests.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # .ci/run installs Debian's Chromium and Firefox, which Ubuntu has only as snaps. The job is root
    # there, so crawlite and the tests do without Chromium's sandbox, which the container forbids.
    container:
      image: rust:1.95-bookworm
      # Browsers need more shared memory than Docker's 64 MB, and leave orphans for an init to reap.
      options: --shm-size=2g --init
    env:
      CARGO_INCREMENTAL: "0"
      LANG: C.UTF-8
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/cache@v5
        with:
          path: |
            /usr/local/cargo/registry
            target/debug
          key: cargo-1.95-bookworm-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
          restore-keys: cargo-1.95-bookworm-
      - run: rustup component add clippy rustfmt
      # Otherwise the tests' own broken links would end up in the job's summary.
      - run: env -u GITHUB_STEP_SUMMARY .ci/run
