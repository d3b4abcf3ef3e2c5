# The tag latentia-py-vVERSION publishes the Python package. Started by hand, this only builds it.
name: Wheels

on:
  push:
    tags: ["latentia-py-v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  source:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: dtolnay/rust-toolchain@stable
      - name: The package must have the tag's version
        if: github.ref_type == 'tag'
        run: cargo pkgid --locked "latentia-py@${GITHUB_REF_NAME##*-v}"
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          args: --manifest-path crates/latentia-py/Cargo.toml --out dist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist

  # From the source distribution, in which the licences are files and not links.
  wheel:
    needs: source
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist-source
      - run: tar --extract --strip-components 1 --file latentia-*.tar.gz
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out dist
          manylinux: auto
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          python -I -c 'import latentia; assert len(latentia.select([[1, 0], [0, 1]], 2)) == 2'
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: wheel
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
