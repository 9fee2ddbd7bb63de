# How vLLM's use of memory differs between releases. `vllm` gives the releases that behave as the name says.
# The default flags of each release are in vllm-notes.yaml.
sampler sorts the vocabulary:
  vllm: "<0.17"
  source: vLLM 0.17.0 adds vllm/v1/sample/ops/topk_topp_triton.py
mxfp4 experts are padded:
  vllm: ">=0.17"
  source: gpt-oss-20b loads as 13.64 GiB on 0.19.0 (benchmarks/memory.yaml). Before 0.17 it is left out, as the estimate is already high there.
graphs are in the budget:
  vllm: ">=0.20"
  source: vLLM 0.20.0, VLLM_MEMORY_PROFILER_ESTIMATE_CUDAGRAPHS in vllm/envs.py
cache is sized after the warm-up:
  vllm: ">=0.34"
  source: vLLM 0.35.0, enable_extensible_kv_cache in vllm/config/cache.py
windows hold every batch in flight:
  vllm: ">=0.26"
  source: vLLM 0.26.0, max_in_flight_tokens in vllm/config/vllm.py
chunked layers hold their chunk:
  vllm: ">=0.14"
  source: vLLM 0.14.0, VLLM_ALLOW_CHUNKED_LOCAL_ATTN_WITH_HYBRID_KV_CACHE in vllm/envs.py
each sequence needs a mamba block:
  vllm: ">=0.20"
  source: vLLM 0.20.0, vllm/config/compilation.py
hybrids cache prefixes by default:
  vllm: ">=0.28"
  source: vLLM 0.28.0, default_prefix_caching in vllm/engine/arg_utils.py
prefix caching keeps every mamba state:
  vllm: "<0.28"
  source: vLLM 0.27.0, MambaModelConfig in vllm/model_executor/models/config.py
yarn stretches the context:
  vllm: "<0.30"
  source: vLLM 0.30.0, _get_and_verify_max_len in vllm/config/model.py
longrope starts short:
  vllm: ">=0.11.1"
  source: vLLM 0.11.1, _get_and_verify_max_len in vllm/config/model.py
fp8 experts may be split inside a block:
  vllm: ">=0.29"
  source: vLLM 0.29.0, Fp8MoEMethod in vllm/model_executor/layers/quantization/fp8.py
a checkpoint chooses its cache:
  vllm: ">=0.14"
  source: vLLM 0.14.0, resolve_kv_cache_dtype_string in vllm/engine/arg_utils.py
