name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The checks install Debian's packages, as root.
    container: rust:1-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: apt-get update && apt-get install -y --no-install-recommends python3-venv
      - uses: actions/cache@v4
        with:
          path: |
            /usr/local/cargo/registry
            target/debug
          key: cargo-${{ hashFiles('Cargo.lock') }}
      - run: .ci/run
