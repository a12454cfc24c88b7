name: Test, build and release

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHON_VERSION: "3.11"
  PYTHONUTF8: "1"

jobs:
  test-linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install the virtual desktop
        run: .github/workflows/install-desktop
      - run: .ci/run

  # The rest of the tests need X11, D-Bus, POSIX signals or shell scripts.
  test-portable:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - run: >-
          python installers/bootstrap.py test
          tests/finance
          tests/installers
          tests/desktop/test_autostart.py
          tests/link/test_framing.py
          tests/link/test_pipe.py
          tests/trading/proposals/test_orders.py
          tests/trading/approval/test_client_approval.py
          tests/ui/prompts/test_approval_dialog.py

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest, since a build needs the C library that it was made with.
          - { system: linux, runner: ubuntu-22.04 }
          - { system: windows, runner: windows-2025 }
          - { system: macos, runner: macos-15 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      SIGNS: ${{ matrix.system == 'macos' && github.ref_type == 'tag' && secrets.MACOS_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ env.PYTHON_VERSION }}
      - name: Install the virtual desktop
        if: matrix.system == 'linux'
        run: .github/workflows/install-desktop
      - name: Install NSIS
        if: matrix.system == 'windows'
        run: |
          choco install nsis --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Unlock the signing identity
        if: env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: |
          keychain=$RUNNER_TEMP/signing.keychain-db
          password=$(uuidgen)
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$password" "$keychain"
          security set-keychain-settings "$keychain"
          security unlock-keychain -p "$password" "$keychain"
          security list-keychains -d user -s "$keychain" login.keychain
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$CERTIFICATE_PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain" > /dev/null
          xcrun notarytool store-credentials release --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
          echo "MACOS_SIGNING_IDENTITY=Developer ID Application" >> "$GITHUB_ENV"
          echo "MACOS_NOTARY_PROFILE=release" >> "$GITHUB_ENV"
      - run: python installers/build.py ${{ matrix.system }}
      - run: python installers/build.py ${{ matrix.system }} --check
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: [test-linux, test-portable, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Refuse a tag that is not the app's version
        run: ls "kite-desktop-${GITHUB_REF_NAME#v}-"*
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum kite-desktop-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes kite-desktop-* SHA256SUMS
