# Rendered by ovenproof from the recipe rocm7-upstream. Edit the recipe, not this file.
#
#   docker build .
#
# Proxies, indexes and certificates come from an optional shell file: --secret id=host,src=FILE
#
# The steps are root's, in POSIX shell under `set -e`, and the recipe decides which versions are pinned.
# hadolint global ignore=DL3002,DL3003,DL3006,DL3007,DL3008,DL3044,DL3059,DL3064,DL3066,DL4006,SC1091,SC2016,SC2086

FROM vllm/vllm-openai-rocm:v0.32.0 AS final
USER root
COPY ["build-files/records", "/opt/ovenproof"]
RUN set -e; echo "==> Verify the image"; \
    python3 /opt/ovenproof/verify.py vllm vllm
LABEL ovenproof.recipe="rocm7-upstream"
LABEL org.opencontainers.image.title="rocm7-upstream"
# If the base has a USER of its own, name it with --build-arg. `ovenproof build` does that for you.
ARG BASE_USER=root
USER $BASE_USER
ENTRYPOINT ["vllm", "serve"]
CMD []
