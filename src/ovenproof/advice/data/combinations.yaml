# Settings that fail together. A row applies when all of `when` holds and nothing of `unless`; of the rows
# with one id, the first counts. A list names values, and a text such as "<8.0" compares versions.
# The facts are those of advice/vllm/combinations.py, and the variables. `set` is the fix.

- id: stack-too-old-for-model
  severity: error
  when: {model_type: [gpt_oss], vllm: "<=0.10.0"}
  message: vLLM {vllm} does not know gpt-oss, which needs 0.10.1 or later.
  source: https://github.com/vllm-project/vllm/issues/22276

- id: mxfp4-needs-bfloat16
  severity: error
  when: {quantization: [mxfp4], dtype: [half, float16, float, float32]}
  message: MXFP4 weights run in bfloat16 alone, not in {dtype}.
  set: {serve.args.dtype: null}
  source: https://github.com/nlzy/vllm-gfx906/issues/59

- id: bfloat16-unsupported-gpu
  severity: error
  when: {capability: "<8.0", dtype: [bfloat16]}
  unless: {quantization: [mxfp4]}
  message: bfloat16 needs compute capability 8.0, and {gpu} has {capability}.
  set: {serve.args.dtype: half}
  source: https://github.com/transformerlab/transformerlab-app/issues/370
- id: bfloat16-unsupported-gpu
  severity: warning
  when: {capability: "<8.0", dtype: [auto], model_dtype: [bfloat16]}
  unless: {quantization: [mxfp4]}
  message: "{gpu} has no bfloat16, so vLLM falls back to float16, in which some models overflow."
  set: {serve.args.dtype: half}
  source: https://github.com/vllm-project/vllm/issues/28572

- id: garbage-output
  severity: warning
  when: {dtype: [half, float16], model_dtype: [bfloat16]}
  unless: {capability: "<8.0", quantization: [mxfp4, awq, gptq]}
  message: The model is bfloat16. In float16 it may overflow, and then answers `!!!!`.
  set: {serve.args.dtype: null}
  source: https://github.com/vllm-project/vllm/issues/8283

- id: attention-backend-unsupported
  severity: error
  when: {kind: [cuda], backend: [ROCM_ATTN, ROCM_FLASH, ROCM_AITER_FA, ROCM_AITER_MLA, ROCM_AITER_UNIFIED_ATTN]}
  message: "{backend} is for AMD cards, and the image is for CUDA."
  set: &automatic {backend: null}
  source: vLLM 0.35.0, vllm/v1/attention/backends/registry.py
- id: attention-backend-unsupported
  severity: error
  when: {kind: [rocm], backend: [FLASHINFER, FLASHINFER_MLA, CUTLASS_MLA]}
  message: "{backend} is for NVIDIA cards, and the image is for ROCm."
  set: *automatic
  source: vLLM 0.35.0, vllm/platforms/rocm.py
- id: attention-backend-unsupported
  severity: error
  when: {backend: [FLASH_ATTN], capability: "<8.0"}
  message: FlashAttention needs compute capability 8.0, and {gpu} has {capability}.
  set: *automatic
  source: vLLM 0.35.0, vllm/v1/attention/backends/flash_attn.py

- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [FLASH_ATTN, FLASHINFER], capability: "<9.0"}
  message: &sinks gpt-oss needs attention sinks, which {backend} lacks on {gpu} in vLLM {vllm}.
  set: &triton {backend: TRITON_ATTN}
  source: https://github.com/vllm-project/vllm/issues/22325
- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [FLASH_ATTN], capability: ">9.0", vllm: "<0.20"}
  message: *sinks
  set: *triton
  source: vLLM 0.19.0, vllm/v1/attention/backends/fa_utils.py
- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [FLASHINFER], capability: "==9.0", vllm: "<=0.28.0"}
  message: *sinks
  set: *triton
  source: vLLM 0.28.0, vllm/v1/attention/backends/flashinfer.py
- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [ROCM_ATTN], vllm: ">=0.19"}
  message: &no-sinks gpt-oss needs attention sinks, which {backend} lacks in vLLM {vllm}.
  set: *triton
  source: vLLM 0.19.0, vllm/v1/attention/backends/rocm_attn.py
- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [FLEX_ATTENTION, XFORMERS, TREE_ATTN]}
  message: *no-sinks
  set: *triton
  source: vLLM 0.10.1 and 0.35.0, vllm/v1/attention/backends/
- id: attention-sinks-unsupported
  severity: error
  when: {model_type: [gpt_oss], backend: [auto], capability: ">=8.0,<9.0", vllm: ">=0.10.1.dev0,<=0.10.1a0"}
  message: Builds from before 0.10.1 choose FlashAttention on {gpu}, where it lacks the sinks that gpt-oss needs.
  set: *triton
  source: https://github.com/vllm-project/vllm/issues/22325

- id: fp8-unsupported-gpu
  severity: error
  when: {kv_cache_dtype: [fp8, fp8_e4m3], capability: "<8.9", backend: [TRITON_ATTN]}
  message: &fp8 Triton's attention needs compute capability 8.9 for an FP8 cache, and {gpu} has {capability}.
  set: {serve.args.kv-cache-dtype: null}
  source: https://github.com/vllm-project/vllm/issues/18182
- id: fp8-unsupported-gpu
  severity: warning
  when: {kv_cache_dtype: [fp8, fp8_e4m3], capability: "<8.9", backend: [auto], model_type: [gpt_oss]}
  message: *fp8
  set: {serve.args.kv-cache-dtype: null}
  source: vLLM 0.24.0, vllm/v1/attention/backends/triton_attn.py

- id: rocm-aiter-wrong-arch
  severity: warning
  when: {arch: [gfx90a], backend: [ROCM_AITER_FA, ROCM_AITER_MLA, ROCM_AITER_UNIFIED_ATTN]}
  message: &aiter AITER's kernels are for MI300 and later, and have failed on {arch}.
  set: {serve.env.VLLM_ROCM_USE_AITER: 0, backend: null}
  source: &lumi https://github.com/lumi-ai-factory/laifs-container-recipes/issues/8
- id: rocm-aiter-wrong-arch
  severity: warning
  when: {arch: [gfx90a], VLLM_ROCM_USE_AITER: ["1", "true"]}
  message: *aiter
  set: {serve.env.VLLM_ROCM_USE_AITER: 0}
  source: *lumi
- id: rocm-aiter-wrong-arch
  severity: warning
  when: {arch: [gfx942], model_type: [deepseek_v3], VLLM_ROCM_USE_AITER: ["1", "true"], vllm: ">=0.15,<0.17"}
  unless: {VLLM_ROCM_USE_AITER_FP4BMM: ["0", "false"]}
  message: vLLM {vllm} turns on AITER's FP4 kernels, which {arch} lacks.
  set: {serve.env.VLLM_ROCM_USE_AITER_FP4BMM: 0}
  source: https://github.com/vllm-project/vllm/issues/34641

- id: jit-nvcc-missing
  severity: warning
  when: {kind: [cuda], nvcc: [missing], vllm: ">=0.21"}
  unless: {VLLM_USE_FLASHINFER_SAMPLER: ["0"]}
  message: FlashInfer's sampler compiles with nvcc as the server starts, and the image has none.
  set: {serve.env.VLLM_USE_FLASHINFER_SAMPLER: 0}
  source: https://github.com/flashinfer-ai/flashinfer/issues/1781
- id: jit-nvcc-missing
  severity: warning
  when: {kind: [cuda], nvcc: [missing], backend: [FLASHINFER]}
  message: FlashInfer compiles its kernels with nvcc as the server starts, and the image has none.
  set: *automatic
  source: https://github.com/NVIDIA-NeMo/Gym/pull/1405
