# From the project's root: docker build -f deploy/Dockerfile -t linewatch .

# Everything but the binary. It comes first so that `--target runtime` compiles nothing.
FROM debian:bookworm-slim AS runtime
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates tzdata \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/archives/*.deb \
    && mkdir /etc/linewatch
ENV LINEWATCH_CONFIG=/etc/linewatch/linewatch.toml
# Numeric, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 8080
# The address is given so that a mistake in the file, which a running service survives, cannot fail the check.
HEALTHCHECK --interval=10s --timeout=6s --start-period=20s CMD ["linewatch", "health", "--listen", "127.0.0.1:8080"]
ENTRYPOINT ["linewatch"]
CMD ["run"]

FROM rust:1-slim-bookworm AS build
WORKDIR /build
# An empty program builds the dependencies, in a layer that lasts until the manifests change.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src && echo 'fn main() {}' >src/main.rs && cargo build --locked --release && rm target/release/linewatch
COPY . .
# COPY keeps the files' times, which are older than the empty program.
RUN touch src/main.rs && cargo build --locked --release

FROM runtime
COPY --from=build /build/target/release/linewatch /usr/local/bin/linewatch
