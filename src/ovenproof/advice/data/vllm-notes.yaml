# What vllm-releases.json cannot tell: where a name went, what is accepted and unused, and the defaults.

# A flag, a variable or a key of a JSON flag, and what took its place. `values` translates its value.
successors:
  - {old: VLLM_ATTENTION_BACKEND, new: attention-backend, source: vLLM commit 6437ff1fb}
  - {old: VLLM_USE_AITER_UNIFIED_ATTENTION, new: VLLM_ROCM_USE_AITER_UNIFIED_ATTENTION, source: vLLM commit f231e5bc2}
  - {old: VLLM_ROCM_USE_TRITON_ROPE, new: VLLM_ROCM_USE_AITER_TRITON_ROPE, source: "vLLM 0.11.1, vllm/envs.py"}
  - {old: VLLM_ALL2ALL_BACKEND, new: all2all-backend, source: "vLLM 0.16.0, vllm/engine/arg_utils.py"}
  - {old: cuda-graph-sizes, new: cudagraph-capture-sizes, source: "vLLM 0.11.1, vllm/engine/arg_utils.py"}
  - {old: override-pooler-config, new: pooler-config, source: "vLLM 0.11.1, vllm/config/model.py"}
  - old: guided-decoding-backend
    new: structured-outputs-config.backend
    source: vLLM 0.11.1, vllm/engine/arg_utils.py
  - {old: compilation-config.level, new: compilation-config.mode, source: "vLLM 0.11.1, vllm/config/compilation.py"}
  - old: compilation-config.full_cuda_graph
    new: compilation-config.cudagraph_mode
    values: {"true": FULL, "false": PIECEWISE}
    source: vLLM commit a742134cc
  - {old: compilation-config.max_capture_size, new: compilation-config.max_cudagraph_capture_size, source: "vLLM 0.11.1, vllm/config/compilation.py"}
  - {old: pooler-config.normalize, new: pooler-config.use_activation, source: "vLLM 0.35.0, vllm/config/pooler.py"}
  - {old: log-config-file, new: logging-config.pylogging_config_file, source: "vLLM 0.34.0, vllm/engine/arg_utils.py"}
  - {old: disable-mm-preprocessor-cache, new: mm-processor-cache-gb, values: {"true": 0}, source: &arguments "vLLM 0.11.2, vllm/engine/arg_utils.py"}
  - {old: enable-multimodal-encoder-data-parallel, new: mm-encoder-tp-mode, values: {"true": data}, source: *arguments}
  - {old: num-redundant-experts, new: eplb-config.num_redundant_experts, source: *arguments}
  - {old: eplb-window-size, new: eplb-config.window_size, source: *arguments}
  - {old: eplb-step-interval, new: eplb-config.step_interval, source: *arguments}
  - {old: eplb-log-balancedness, new: eplb-config.log_balancedness, source: *arguments}
  - {old: guided-decoding-disable-fallback, new: structured-outputs-config.disable_fallback, source: *arguments}
  - {old: guided-decoding-disable-any-whitespace, new: structured-outputs-config.disable_any_whitespace, source: *arguments}
  - old: guided-decoding-disable-additional-properties
    new: structured-outputs-config.disable_additional_properties
    source: *arguments

# What each value of --task became.
tasks:
  auto: {settings: {runner: auto}, source: &tasks "vLLM 0.12.0, vllm/config/model.py"}
  generate: &generate {settings: {runner: generate}, source: *tasks}
  transcription: *generate
  draft: {settings: {runner: draft}, source: *tasks}
  embed: &embed {settings: {runner: pooling, convert: embed}, source: *tasks}
  embedding: *embed
  classify: {settings: {runner: pooling, convert: classify}, source: *tasks}
  score: {settings: {runner: pooling}, caveat: a model that was not made to score also needs --convert, source: *tasks}
  reward: {settings: {runner: pooling}, caveat: a model that was not made to give rewards also needs --convert, source: *tasks}

# How --rope-scaling and --rope-theta are written in --hf-overrides.
rope:
  in_one_key: ">=0.12"
  source: vLLM 0.12.0, vllm/transformers_utils/config.py

# Kernels, when the image has them only `as_ptx`, and when they are `used`. Any one condition suffices, and is
# written as in combinations.yaml.
ptx:
  - kernels: Marlin
    as_ptx:
      - when: {vllm: "<0.12", capability: ">=10"}
      - when: {vllm: ">=0.12", capability: ">=9,<12"}
      - when: {vllm: ">=0.12,<0.23", capability: ">=12"}
      - when: {vllm: ">=0.34", capability: ">=12"}
    used:
      - when: {moe_backend: [marlin]}
      - when: {linear_backend: [marlin]}
      - when: {VLLM_MXFP4_USE_MARLIN: ["1"], quantization: [mxfp4]}
      - when: {quantization: [mxfp4], moe_backend: [auto], capability: ">=11"}
      # On 9.0, Machete comes first.
      - when: {quantization: [awq, awq_marlin, auto_awq, gptq, gptq_marlin, auto_gptq], linear_backend: [auto], capability: ">=10"}
    source: >-
      CMakeLists.txt of each release; vLLM 0.35.0, its wheel's libraries, fused_moe/oracle/mxfp4.py and
      kernels/linear/__init__.py
  - kernels: FlashAttention 2
    as_ptx:
      - when: {capability: ">=11"}
    used:
      - when: {backend: [FLASH_ATTN]}
      - when: {backend: [auto], kv_cache_dtype: [auto]}
        unless: {model_type: [gpt_oss]}
    source: the libraries in vLLM 0.35.0's wheel; https://github.com/vllm-project/vllm/issues/47397

# Accepted, and without effect.
ignored:
  - {name: swap-space, vllm: ">=0.11", why: the V1 engine never swaps, source: vLLM commit 00b814ba5}
  - name: disable-log-requests
    vllm: ">=0.17"
    why: requests are logged only with --enable-log-requests
    source: vLLM commit 792a74b97
  - name: HF_HUB_ENABLE_HF_TRANSFER
    vllm: ">=0.33"
    why: huggingface_hub now downloads with Xet, whose switch is HF_XET_HIGH_PERFORMANCE
    source: huggingface_hub 2.4.0, constants.py

# The first row that applies is the default of --gpu-memory-utilization.
utilization:
  - {vllm: ">=0.34", value: 1.0, source: "vLLM 0.35.0, vllm/config/cache.py; the cache takes what is left"}
  - {vllm: ">=0.20", value: 0.92, source: "vLLM 0.20.0, vllm/config/cache.py"}
  - {vllm: "", value: 0.9, source: "vLLM 0.10.0, vllm/config.py"}

# The first row that applies has the defaults of --max-num-seqs and --max-num-batched-tokens.
batches:
  - {vllm: ">=0.28", least_gib: 160, sequences: 1024, tokens: 16384, source: "vLLM 0.28.0, vllm/engine/arg_utils.py"}
  - {vllm: "", least_gib: 70, except: a100, sequences: 1024, tokens: 8192, source: &batches "vLLM 0.10.0, vllm/engine/arg_utils.py"}
  - {vllm: "", least_gib: 0, sequences: 256, tokens: 2048, source: *batches}

# The releases that need these from the recipe. Later ones bring their own.
vocabulary:
  vllm: "<0.31"
  file:
    url: https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken
    sha256: 446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d
    to: /opt/harmony/
  source: openai/harmony v0.0.8, src/tiktoken_ext/public_encodings.rs; vLLM 0.31.0, requirements/common.txt
triton_kernels:
  vllm: "<0.12"
  use:
    git: https://github.com/triton-lang/triton.git
    ref: 981b0bb0c66b28d76a71141b837ecff594207753
    subdirectory: python/triton_kernels
    dependencies: false
  source: https://github.com/triton-lang/triton/pull/7587
