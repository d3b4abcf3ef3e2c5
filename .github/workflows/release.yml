# The tag CRATE-vVERSION, as in dpp-core-v0.1.0, publishes that crate.
name: Release a crate

on:
  push:
    tags: ["*-v[0-9]*", "!latentia-py-v*"]

permissions:
  contents: read

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    environment: release
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - name: Find the crate, which must have the tag's version
        run: |
          crate=${GITHUB_REF_NAME%-v*}
          cargo pkgid --locked "$crate@${GITHUB_REF_NAME##*-v}"
          echo "CRATE=$crate" >> "$GITHUB_ENV"
      - run: cargo test --workspace --release --locked
      - run: cargo publish --locked --package "$CRATE"
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
