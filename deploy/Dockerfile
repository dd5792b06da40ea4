# From the project's root: docker build -f deploy/Dockerfile -t linewatch .

# Everything but the binary. It comes first so that `--target runtime` compiles nothing.
FROM debian:bookworm-slim AS runtime
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && mkdir /etc/linewatch
ENV LINEWATCH_CONFIG=/etc/linewatch/linewatch.toml
# Numeric, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8080
# A running service survives a mistake in the file. Given the address, the check does not read it.
HEALTHCHECK --interval=10s --timeout=6s --start-period=20s \
    CMD ["linewatch", "health", "--listen", "127.0.0.1:8080"]
ENTRYPOINT ["linewatch"]
CMD ["run"]

FROM rust:1-slim-bookworm AS build
WORKDIR /build
# Empty crates build the dependencies, in a layer that lasts until a manifest changes.
COPY Cargo.toml Cargo.lock ./
COPY core/Cargo.toml core/
COPY actors/Cargo.toml actors/
# COPY keeps the real sources' older times, so without the clean Cargo would keep the empty crates.
RUN mkdir src core/src actors/src \
    && touch src/lib.rs core/src/lib.rs actors/src/lib.rs \
    && echo 'fn main() {}' | tee build.rs >src/main.rs \
    && cargo build --locked --profile dist \
    && cargo clean --locked --profile dist --workspace
COPY . .
RUN cargo build --locked --profile dist

FROM runtime
COPY --from=build /build/target/dist/linewatch /usr/local/bin/linewatch
COPY LICENSE NOTICE /usr/share/doc/linewatch/
