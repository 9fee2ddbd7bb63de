# Rendered by ovenproof from the recipe vllm-openai. Edit the recipe, not this file.
#
#   docker build .
#
# Proxies, indexes and certificates come from an optional shell file: --secret id=host,src=FILE
#
# The steps are root's, in POSIX shell under `set -e`, and the recipe decides which versions are pinned.
# hadolint global ignore=DL3002,DL3003,DL3006,DL3007,DL3008,DL3044,DL3059,DL3064,DL3066,DL4006,SC1091,SC2016,SC2086

FROM vllm/vllm-openai:v0.35.0 AS final
USER root
ENV LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/nvidia/lib64"
COPY ["build-files/records", "/opt/ovenproof"]
RUN set -e; echo "==> Verify the image"; \
    python3 /opt/ovenproof/verify.py vllm vllm; \
    (cd /opt/ovenproof && python3 -B -m native.kernels '{"kernels": ["torch/lib/libtorch_cuda.so", "vllm/_C[._]*so", "vllm/_moe_C[._]*so"], "libraries": ["vllm/*.so", "vllm/vllm_flash_attn/*.so"], "modules": ["vllm.vllm_flash_attn"], "archs": ["7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "12.0"], "required": true}')
LABEL ovenproof.recipe="vllm-openai"
LABEL org.opencontainers.image.title="vllm-openai"
# If the base has a USER of its own, name it with --build-arg. `ovenproof build` does that for you.
ARG BASE_USER=root
USER $BASE_USER
ENTRYPOINT ["vllm", "serve"]
CMD []
