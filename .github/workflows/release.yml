# A tag such as v1.2.3 publishes; a manual run only builds. docs/releasing.md has the steps and the setup.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - if: github.event_name == 'push'
        run: python3 scripts/release/check_version.py "$GITHUB_REF_NAME"
      - name: The notices are those of Cargo.lock
        run: |
          cargo install --locked --features cli cargo-about@0.9.3
          scripts/notices/generate
          git diff --exit-code
      - name: Each crate builds from its package
        run: cargo publish --workspace --locked --dry-run

  wheels:
    strategy:
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      # On Linux the wheel is built in a container, which installs its own.
      - if: runner.os != 'Linux'
        run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal
      - run: pipx run --spec "cibuildwheel==4.*" cibuildwheel --output-dir dist
      - if: matrix.os == 'ubuntu-latest'
        run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: python-${{ matrix.os }}
          path: dist

  npm-native:
    strategy:
      matrix:
        # On Linux the binaries are built where the wheel is, so that they need only glibc 2.28.
        include:
          - { os: ubuntu-latest, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-latest }
          - { os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: matrix.container
        run: |
          curl --proto =https -sSf https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal --component llvm-tools
      - if: matrix.container
        run: echo /opt/python/cp314-cp314/bin >>"$GITHUB_PATH"
      - working-directory: bindings/node
        shell: bash
        env:
          CARGO_PROFILE_RELEASE_STRIP: symbols
        run: |
          python ../../scripts/release/tune_build.py
          npm ci
          node scripts/build.js typescript native
          npx vitest run --project node calls sessions type-check
      - working-directory: bindings/node
        shell: bash
        run: |
          PYTHON=python node dist/node/cli.js bundle --standard ../../standard.bundle
          node dist/node/cli.js --packages ../../standard.bundle ../../scripts/release/smoke.py
      - uses: actions/upload-artifact@v4
        with:
          name: native-${{ matrix.os }}
          path: bindings/node/native

  npm:
    needs: npm-native
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-unknown-unknown
      - uses: actions/download-artifact@v4
        with:
          pattern: native-*
          merge-multiple: true
          path: bindings/node/native
      - working-directory: bindings/node
        run: |
          npm ci
          node scripts/build.js typescript wasm
          node scripts/split-release.js ../../dist
      - name: The standard set, for pip and npm
        run: |
          chmod +x bindings/node/native/linux-x64/montane
          python3 scripts/release/pack_standard.py bindings/node/native/linux-x64/montane dist
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist/*.tgz
      - uses: actions/upload-artifact@v4
        with:
          name: python-packages
          path: dist/*.whl

  publish-npm:
    if: github.event_name == 'push'
    needs: [test, check, wheels, npm]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      # Trusted publishing needs npm 11.5.1 or later.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: npm
      # The packages for the platforms go first, since `montane` depends on them.
      - run: for package in ./montane-[a-z]*.tgz ./montane-[0-9]*.tgz; do npm publish "$package"; done

  publish-python:
    if: github.event_name == 'push'
    needs: [test, check, wheels, npm]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: python-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1

  publish-crates:
    if: github.event_name == 'push'
    needs: [test, check, wheels, npm]
    runs-on: ubuntu-latest
    environment: release
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      # cargo publishes each crate after those that it depends on. The `check` job has verified them.
      - run: cargo publish --workspace --locked --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
