name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - name: Install Mesa's software drivers
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y mesa-vulkan-drivers libvulkan1 libegl1 libgles2 libgl1-mesa-dri \
            xvfb mesa-utils vulkan-tools libxkbcommon-x11-0 mono-mcs mono-runtime \
            libxcursor1 libxi6 xdotool p7zip ffmpeg
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      # The real captures are not in the repository, so the tests that read them print SKIPPED.
      - run: cargo test --locked --workspace
      - run: target/debug/acreplay check fixtures
      - run: .ci/api
        if: runner.os == 'Linux'
      - run: .ci/release
      - uses: actions/upload-artifact@v4
        with:
          name: acreplay-${{ matrix.os }}
          path: target/dist/*
