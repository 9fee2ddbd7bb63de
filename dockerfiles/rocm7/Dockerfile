# Rendered by ovenproof from the recipe rocm7. Edit the recipe, not this file.
#
#   docker build .
#
# Proxies, indexes and certificates come from an optional shell file: --secret id=host,src=FILE
#
# The steps are root's, in POSIX shell under `set -e`, and the recipe decides which versions are pinned.
# hadolint global ignore=DL3002,DL3003,DL3006,DL3007,DL3008,DL3044,DL3059,DL3064,DL3066,DL4006,SC1091,SC2016,SC2086

FROM rocm/7.0-preview:rocm7.0_preview_ubuntu_22.04_vllm_0.10.1_instinct_rc1 AS downloads
USER root
RUN --mount=type=secret,id=host \
    set -e; echo "==> curl, unless the base has it"; \
    if [ -f /run/secrets/host ]; then . /run/secrets/host; fi; \
    if ! command -v curl >/dev/null 2>&1; then apt-get update; \
      DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends curl ca-certificates; \
      apt-get clean; \
      rm -rf /var/lib/apt/lists/*; \
    fi
RUN --mount=type=secret,id=host \
    set -e; echo "==> Download file 1"; \
    if [ -f /run/secrets/host ]; then . /run/secrets/host; fi; \
    mkdir -p /downloads; \
    curl -fsSL --globoff --retry 3 $CURL_OPTIONS -o /downloads/446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken; \
    echo 446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d /downloads/446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d | sha256sum --check

FROM rocm/7.0-preview:rocm7.0_preview_ubuntu_22.04_vllm_0.10.1_instinct_rc1 AS final
USER root
COPY --from=downloads ["/downloads/446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d", "/opt/harmony/o200k_base.tiktoken"]
ENV TIKTOKEN_ENCODINGS_BASE="/opt/harmony"
COPY ["build-files/records", "/opt/ovenproof"]
RUN set -e; echo "==> Verify, step 1"; \
    sh -ec 'python3 -c "import openai_harmony as h; h.load_harmony_encoding(h.HarmonyEncodingName.HARMONY_GPT_OSS)"'
RUN set -e; echo "==> Verify the image"; \
    python3 /opt/ovenproof/verify.py vllm vllm
LABEL ovenproof.recipe="rocm7"
LABEL org.opencontainers.image.title="rocm7"
# If the base has a USER of its own, name it with --build-arg. `ovenproof build` does that for you.
ARG BASE_USER=root
USER $BASE_USER
ENTRYPOINT ["vllm", "serve"]
CMD []
