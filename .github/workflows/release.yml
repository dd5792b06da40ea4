# Pushing a tag such as v0.2.0 publishes the binaries and the image.
# To push the image too, set the repository variable IMAGE to REGISTRY/OWNER/linewatch. A registry
# other than GitHub's also needs the variable REGISTRY_USER and the secret REGISTRY_TOKEN.
# A version with a `-` is a pre-release, and does not move `latest`.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions: {}

defaults:
  run:
    shell: bash

jobs:
  binary:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          version=$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, and Cargo.toml has $version"
            exit 1
          fi
      # A binary needs a glibc as new as its builder's, and the runner's is newer than Debian's.
      - name: Build in Debian, and try it in a bare one
        if: runner.os == 'Linux'
        run: |
          docker run --rm --user "$(id -u):$(id -g)" --volume "$PWD:/source" --workdir /source \
            rust:1-bookworm make dist
          docker pull debian:bookworm-slim
          scripts/try-bare-debian target/dist/*.tar.gz
      - name: Build, and try it
        if: runner.os == 'macOS'
        run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
          make dist
          target/dist/linewatch validate --config config/linewatch.toml
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  image:
    needs: binary
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      packages: write
    env:
      IMAGE: ${{ vars.IMAGE }}
      PLATFORMS: linux/amd64,linux/arm64
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: ubuntu-*
          merge-multiple: true
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      # The added stage takes the released binaries, so nothing is compiled under emulation.
      - name: Build
        run: |
          mkdir -p image/amd64 image/arm64
          tar -C image/amd64 --strip-components 1 -xzf linewatch-*-x86_64-*.tar.gz
          tar -C image/arm64 --strip-components 1 -xzf linewatch-*-aarch64-*.tar.gz
          cat deploy/Dockerfile - >image/Dockerfile <<'STAGE'
          FROM runtime
          ARG TARGETARCH
          COPY $TARGETARCH/linewatch /usr/local/bin/linewatch
          COPY $TARGETARCH/LICENSE $TARGETARCH/NOTICE /usr/share/doc/linewatch/
          RUN linewatch --version
          STAGE
          version=${GITHUB_REF_NAME#v}
          docker buildx build --platform "$PLATFORMS" --tag "linewatch:$version" \
            --output "type=oci,dest=linewatch-$version-image.tar" image
      - uses: actions/upload-artifact@v4
        with:
          name: image
          path: linewatch-*-image.tar
          if-no-files-found: error
      - name: Push
        if: env.IMAGE != ''
        env:
          REGISTRY_USER: ${{ vars.REGISTRY_USER || github.actor }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN || github.token }}
        run: |
          docker login "${IMAGE%%/*}" --username "$REGISTRY_USER" --password-stdin \
            <<<"$REGISTRY_TOKEN"
          tags=(--tag "$IMAGE:${GITHUB_REF_NAME#v}")
          [[ $GITHUB_REF_NAME == *-* ]] || tags+=(--tag "$IMAGE:latest")
          docker buildx build --platform "$PLATFORMS" "${tags[@]}" --push image

  publish:
    needs: [binary, image]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum linewatch-* >SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          changes=$GITHUB_SERVER_URL/$GH_REPO/blob/$GITHUB_REF_NAME/CHANGELOG.md
          flags=(--verify-tag --notes "What has changed, and how to upgrade: $changes")
          [[ $GITHUB_REF_NAME != *-* ]] || flags+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" linewatch-* SHA256SUMS
