# A tag such as v1.2.3 drafts a release with the packages of every machine. A run by hand only builds them.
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
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: diff <(echo "$GITHUB_REF_NAME") <(echo "v$(packaging/version)")
      - name: Install a bash that runs every criterion
        if: runner.os == 'macOS'
        run: brew install bash
      - run: .ci/package
      - name: Install each package, and run a true and a false spec
        run: target/stage/specrun specs/packages --tag smoke
      - uses: actions/upload-artifact@v4
        with:
          name: machine-${{ matrix.runner }}
          if-no-files-found: error
          path: |
            target/dist/*.tar.gz
            target/dist/*.whl
            target/dist/specrun-linux-*.tgz
            target/dist/specrun-darwin-*.tgz

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          pattern: machine-*
          merge-multiple: true
          path: target/dist
      - run: .ci/package --common
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: target/dist
      - name: Draft the release
        if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
