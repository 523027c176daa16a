# The image `dunlin` of sidecar.yaml. Build it in the folder that `tools/dev package` filled.
FROM debian:12-slim
COPY dunlin_*_amd64.deb /tmp/
RUN apt-get update \
    && apt-get install --yes --no-install-recommends /tmp/dunlin_*.deb libcurl4 ca-certificates \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*
USER 65534
