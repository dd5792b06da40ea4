# This machine's toolchain and downloaded crates, with a C compiler as in the official slim image.
FROM linewatch-stand-in/debian
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb
COPY toolchain /usr/local/toolchain
COPY registry /usr/local/cargo/registry
ENV CARGO_HOME=/usr/local/cargo CARGO_NET_OFFLINE=true \
    PATH=/usr/local/cargo/bin:/usr/local/toolchain/bin:$PATH
