name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    # `.ci/run` installs Debian's packages, as root.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: rustup component add clippy rustfmt
      - uses: Swatinem/rust-cache@v2
        with:
          cache-on-failure: true
      # PoCL's compiler takes most of the Rust tests' time. It finds a kernel by its source.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pocl
          key: pocl-${{ hashFiles('crates/**/*.rs') }}
          restore-keys: pocl-
      - run: .ci/run

  wheel:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: PyO3/maturin-action@v1
        with:
          manylinux: "2_28"
          args: --release --out dist
          sccache: true
      - name: Try the wheel
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install dist/*.whl
          "$RUNNER_TEMP/venv/bin/samebits" verify
          "$RUNNER_TEMP/venv/bin/samebits" sar demo -o "$RUNNER_TEMP/demo.png"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ runner.arch }}
          path: dist

  sources:
    runs-on: ubuntu-24.04
    container: rust:1.95-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$PWD"
      - uses: Swatinem/rust-cache@v2
      - run: cargo package --locked --workspace --exclude xtask --exclude samebits-oracle --exclude samebits-c --exclude samebits-python --exclude samebits-released
      - run: |
          apt-get update -q && apt-get install -qy pipx
          pipx run maturin sdist --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: sources
          path: |
            dist
            target/package/*.crate
