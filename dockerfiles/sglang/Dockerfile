# Rendered by ovenproof from the recipe sglang. Edit the recipe, not this file.
#
#   docker build .
#
# Proxies, indexes and certificates come from an optional shell file: --secret id=host,src=FILE
#
# The steps are root's, in POSIX shell under `set -e`, and the recipe decides which versions are pinned.
# hadolint global ignore=DL3002,DL3003,DL3006,DL3007,DL3008,DL3044,DL3059,DL3064,DL3066,DL4006,SC1091,SC2016,SC2086

FROM lmsysorg/sglang:v0.5.23 AS final
USER root
ENV LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/nvidia/lib64"
COPY ["build-files/records", "/opt/ovenproof"]
RUN set -e; echo "==> Verify the image"; \
    python3 /opt/ovenproof/verify.py sglang sglang; \
    (cd /opt/ovenproof && python3 -B -m native.kernels '{"kernels": ["torch/lib/libtorch_cuda.so"], "libraries": [], "modules": [], "archs": [], "required": true}')
LABEL ovenproof.recipe="sglang"
LABEL org.opencontainers.image.title="sglang"
# If the base has a USER of its own, name it with --build-arg. `ovenproof build` does that for you.
ARG BASE_USER=root
USER $BASE_USER
ENTRYPOINT ["sglang", "serve"]
CMD []
