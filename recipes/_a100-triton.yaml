# yaml-language-server: $schema=schema.json
# vLLM from its source, for A100 with Triton attention. A recipe adds the base and the torch.
extends: _gpt-oss
accelerator: {kind: cuda, archs: ["8.0"]}
engine: {name: vllm, version: 0.35.0}
apt: [gcc, libc6-dev, python3-dev]  # Triton compiles its launchers as it runs.
sources:
  vllm:
    sdist: vllm==0.35.0
    sha256: 758a8282ddf63ef398bed8a94f4721f7030c97b87a9224ff3fae7039d83a538a
    precompiled: vllm==0.35.0
    leave_out:
      - vllm/vllm-rs  # The optional server in Rust.
      # The rest is for Hopper and Blackwell.
      - vllm/_deepselect_C.*
      - vllm/_flashkda_C.*
      - vllm/_flashmla_*
      - vllm/third_party/deep_gemm
      - vllm/third_party/fmha_sm100
      - vllm/third_party/tml_fa4
      - vllm/vllm_flash_attn/_vllm_fa3_C.*

    # The keys below matter only when the release's libraries do not fit.
    requirements: [requirements/build/cuda.txt]
    pip: [cmake<5, nvidia-cutlass==4.2.0.0]
    before_compile:
      - |
        # Clone nothing. CUTLASS comes from the package index, and the other projects are for newer GPUs
        # or for FlashAttention.
        ln -s "$(python3 -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/cutlass_library/source" /opt/cutlass
        sed -i '\|include(cmake/external_projects/|d' CMakeLists.txt
        sed -i 's/^if not ext_modules:$/ext_modules = [e for e in ext_modules if not (e.optional or "flash_attn" in e.name)]\n&/' setup.py
        sed -i 's/^        super().run()$/        return super().run()/' setup.py  # What follows copies their files.

        # Start without FlashAttention, and never choose it.
        sed -i '/^if not (FA2_AVAILABLE or FA3_AVAILABLE):$/,/^$/d' vllm/vllm_flash_attn/__init__.py
        sed -i '/^ *AttentionBackendEnum.FLASH_ATTN,$/d' vllm/platforms/cuda.py
    env:
      VLLM_TARGET_DEVICE: cuda
      VLLM_CUTLASS_SRC_DIR: /opt/cutlass
      CMAKE_ARGS: -DCUTLASS_INCLUDE_DIR=/opt/cutlass/include -DCUTLASS_TOOLS_UTIL_INCLUDE_DIR=/opt/cutlass/tools/util/include
    gib_per_job: 3  # Two files need that much. Most need less than 1.
resolve:
  exclude:
    # Kernel libraries that Triton attention and Marlin do without.
    - flashinfer-python
    - humming-kernels
    - nvidia-cudnn-frontend
    - nvidia-cutlass-dsl
    - quack-kernels
    - tilelang
    - tokenspeed-mla
    - pynvvideocodec  # It decodes video on the GPU.
env:
  NVIDIA_DRIVER_CAPABILITIES: compute,utility  # For the NVIDIA container toolkit.
  VLLM_USE_FLASHINFER_SAMPLER: 0  # Otherwise vLLM imports FlashInfer, which is left out.
verify:
  imports: [vllm.entrypoints.cli.serve, triton, openai_harmony]
  triton_attention: true
serve:
  args:
    attention-backend: TRITON_ATTN
profiles:
  two-gpu: {args: {tensor-parallel-size: 2}}
