name: Reproduce

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  real:
    name: Every figure, on public data too
    runs-on: ubuntu-latest
    timeout-minutes: 90
    env:
      LATENTIA_DATA: ${{ github.workspace }}/../data
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask data
      - run: cargo xtask repro --real
      - name: Upload the gallery, broken claims and all
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: gallery
          path: target/repro
          if-no-files-found: error

  stable:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: One thread, threads: 1, flags: "" }
          - { name: Eight threads, threads: 8, flags: "" }
          - { name: No AVX-512, threads: 2, flags: --cfg disable_dispatch_avx512 }
          - name: No AVX2
            threads: 2
            flags: --cfg disable_dispatch_avx512 --cfg disable_dispatch_avx2
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      RAYON_NUM_THREADS: ${{ matrix.threads }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - run: cargo xtask repro

  seed:
    name: The claims, on a new seed
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask repro --seed "$GITHUB_RUN_ID"
