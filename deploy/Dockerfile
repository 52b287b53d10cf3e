# One image for every role. From the repository's root: docker build -f deploy/Dockerfile -t beltline .
FROM python:3.11.13-trixie AS build
COPY . /source
RUN python -m venv /opt/beltline && /opt/beltline/bin/pip install --no-cache-dir /source

FROM python:3.11.13-slim-trixie
# LightGBM needs OpenMP, and `beltline backup` needs pg_dump.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 postgresql-client-17 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/beltline beltline \
    && install --directory --owner beltline /provisioning
COPY --from=build /opt/beltline /opt/beltline
ENV PATH=/opt/beltline/bin:$PATH NUMBA_CACHE_DIR=/var/lib/beltline/.cache/numba
USER 10001
WORKDIR /var/lib/beltline
ENTRYPOINT ["beltline"]
