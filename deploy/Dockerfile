# Build from the repository's root: docker build -f deploy/Dockerfile -t chunkmill .
FROM python:3.11-slim-bookworm AS build
# Extras to install, such as "[ocr,fast]".
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY pipeline pipeline
COPY tasks tasks
COPY worker worker
RUN python -m venv /opt/chunkmill && /opt/chunkmill/bin/pip install --no-cache-dir ".${EXTRAS}"

FROM python:3.11-slim-bookworm
# Tesseract reads scans. The two libraries are for OpenCV, which the `ocr` extra brings.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tesseract-ocr libgl1 libglib2.0-0 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home chunkmill
COPY --from=build /opt/chunkmill /opt/chunkmill
ENV PATH=/opt/chunkmill/bin:$PATH
USER 10001
WORKDIR /home/chunkmill
ENTRYPOINT ["chunkmill"]
CMD ["worker"]
