FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path infra/local --root /built

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home moratus \
    && install --directory --owner moratus --mode 700 /data
COPY --from=build /built/bin/moratus /usr/local/bin/
USER moratus
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["moratus", "serve", "--host", "0.0.0.0", "--data", "/data"]
