# A tag such as v0.2.0 builds an archive and a wheel for each platform and attaches them to a draft release.
# Publishing the draft, and uploading to a registry, are left to a maintainer.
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
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, flags: --features windows-launcher }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          args: --release --out wheels ${{ matrix.flags }}
      - name: Pack the wheel's programs into an archive, and check the version against the tag
        env:
          NAME: office-recorder-${{ github.ref_name }}-${{ matrix.target }}
        run: |
          mkdir dist "$NAME"
          cp wheels/*.whl dist
          unzip -j wheels/*.whl '*.data/scripts/*' -d "$NAME"
          test "$("$NAME/office-recorder" --version)" = "office-recorder ${GITHUB_REF_NAME#v}"
          [ "$RUNNER_OS" != Windows ] || test -f "$NAME/office-recorder-daemon.exe"
          if [ "$RUNNER_OS" = Windows ] && grep -il vcruntime140.dll "$NAME"/*.exe; then
            echo "These need a C runtime that a fresh Windows does not have" && exit 1
          fi
          scripts/smoke.sh "$NAME"
          cp README.md LICENSE CHANGELOG.md "$NAME"
          mkdir "$NAME/completions"
          for shell in bash zsh fish powershell; do
            "$NAME/office-recorder" completions "$shell" >"$NAME/completions/$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then 7z a "dist/$NAME.zip" "$NAME"; else tar -czf "dist/$NAME.tar.gz" "$NAME"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Attach the files and their checksums to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum office* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes office* SHA256SUMS
