# Figures that vLLM logged on other people's machines, for benchmarks/memory.py. Each start names its source.
# The logs of vLLM 0.16 to 0.19 on the H100 were published by the llm-d-planner project. A model's sizes are those in
# its config.json, and `bytes` is the published size of its weights. The rows and their notes are model-labelled.
#
# bytes_per_token  the cache of one request at full context, divided by that context
# requests         the logged "maximum concurrency"; where a log has none, cache_gib is its "available KV cache memory"
# failure          the finding that names why the start failed
cards:
  h100-80gb: {arch: '9.0', memory_mib: 81559}
  h100-94gb: {arch: '9.0', memory_mib: 95830}
  h200: {arch: '9.0', memory_mib: 143771}
  a100-80gb: {arch: '8.0', memory_mib: 81920}
  rtx5090: {arch: '12.0', memory_mib: 32607}
  gh200-96gb: {arch: '9.0', memory_mib: 97871}
  b200: {arch: '10.0', memory_mib: 183359}
models:
  meta-llama/Llama-3.1-8B-Instruct:
    bytes: 16060493332
    config: {model_type: llama, hidden_size: 4096, intermediate_size: 14336, max_position_embeddings: 131072, num_attention_heads: 32,
      num_hidden_layers: 32, num_key_value_heads: 8, vocab_size: 128256}
  Qwen/Qwen2.5-7B-Instruct:
    bytes: 15231242521
    config: {model_type: qwen2, hidden_size: 3584, intermediate_size: 18944, max_position_embeddings: 32768, max_window_layers: 28,
      num_attention_heads: 28, num_hidden_layers: 28, num_key_value_heads: 4, sliding_window: 131072, use_sliding_window: false,
      vocab_size: 152064}
  Qwen/Qwen2.5-72B-Instruct:
    bytes: 145412452882
    config: {model_type: qwen2, hidden_size: 8192, intermediate_size: 29568, max_position_embeddings: 131072, max_window_layers: 80,
      num_attention_heads: 64, num_hidden_layers: 80, num_key_value_heads: 8, sliding_window: 131072, use_sliding_window: false,
      vocab_size: 152064}
  RedHatAI/Llama-3.3-70B-Instruct-fp8-dynamic:
    bytes: 72669772906
    config:
      model_type: llama
      hidden_size: 8192
      intermediate_size: 28672
      max_position_embeddings: 131072
      num_attention_heads: 64
      num_hidden_layers: 80
      num_key_value_heads: 8
      vocab_size: 128256
      quantization_config: {quant_method: compressed-tensors}
  RedHatAI/Meta-Llama-3.1-8B-Instruct-quantized.w4a16:
    bytes: 5776731013
    config:
      model_type: llama
      hidden_size: 4096
      intermediate_size: 14336
      max_position_embeddings: 131072
      num_attention_heads: 32
      num_hidden_layers: 32
      num_key_value_heads: 8
      vocab_size: 128256
      quantization_config: {quant_method: compressed-tensors}
    note: The size is that of the loaded weights in the log.
  Qwen/Qwen3-30B-A3B:
    bytes: 61074434949
    config: {model_type: qwen3_moe, decoder_sparse_step: 1, head_dim: 128, hidden_size: 2048, intermediate_size: 6144, max_position_embeddings: 40960,
      max_window_layers: 48, moe_intermediate_size: 768, num_attention_heads: 32, num_experts: 128, num_experts_per_tok: 8,
      num_hidden_layers: 48, num_key_value_heads: 4, use_sliding_window: false, vocab_size: 151936}
    note: The size is that of the loaded weights in the log.
  deepseek-ai/DeepSeek-V2-Lite-Chat:
    bytes: 31412961306
    config:
      model_type: deepseek_v2
      first_k_dense_replace: 1
      hidden_size: 2048
      intermediate_size: 10944
      kv_lora_rank: 512
      max_position_embeddings: 163840
      moe_intermediate_size: 1408
      n_routed_experts: 64
      num_attention_heads: 16
      num_experts_per_tok: 6
      num_hidden_layers: 27
      num_key_value_heads: 16
      qk_rope_head_dim: 64
      rope_scaling: {factor: 40, original_max_position_embeddings: 4096, type: yarn}
      vocab_size: 102400
  meta-llama/Llama-4-Scout-17B-16E-Instruct:
    bytes: 217283576620
    config: {model_type: llama4_text, attention_chunk_size: 8192, head_dim: 128, hidden_size: 5120, interleave_moe_layer_step: 1,
      intermediate_size: 8192, max_position_embeddings: 10485760, num_attention_heads: 40, num_experts_per_tok: 1, num_hidden_layers: 48,
      num_key_value_heads: 8, num_local_experts: 16, vocab_size: 202048}
  google/gemma-3-27b-it:
    bytes: 54868207206
    config: {model_type: gemma3_text, head_dim: 128, hidden_size: 5376, intermediate_size: 21504, num_attention_heads: 32,
      num_hidden_layers: 62, num_key_value_heads: 16, sliding_window: 1024}
  mistralai/Mistral-Small-4-119B-2603:
    bytes: 120935541637
    config:
      model_type: mistral3
      num_hidden_layers: 36
      num_attention_heads: 32
      num_key_value_heads: 32
      hidden_size: 4096
      max_position_embeddings: 1048576
      kv_lora_rank: 256
      qk_rope_head_dim: 64
      quantization_config: {quant_method: fp8}
  Qwen/Qwen3-VL-8B-Instruct:
    bytes: 16000000000
    config: {model_type: qwen3_vl_text, head_dim: 128, hidden_size: 4096, intermediate_size: 12288, max_position_embeddings: 262144,
      num_attention_heads: 32, num_hidden_layers: 36, num_key_value_heads: 8, vocab_size: 151936}
    note: The size is nominal. The report shows neither the size of the model nor the card.
  google/gemma-4-31B-it:
    bytes: 62545461248
    config: {model_type: gemma4_text, tie_word_embeddings: true, attention_k_eq_v: true, global_head_dim: 512, head_dim: 256,
      hidden_size: 5376, intermediate_size: 21504, max_position_embeddings: 262144, num_attention_heads: 32, num_global_key_value_heads: 4,
      num_hidden_layers: 60, num_key_value_heads: 16, sliding_window: 1024, vocab_size: 262144}
  google/gemma-4-26B-A4B:
    bytes: 51614769479
    config: {model_type: gemma4_text, tie_word_embeddings: true, attention_k_eq_v: true, global_head_dim: 512, head_dim: 256,
      hidden_size: 2816, intermediate_size: 2112, max_position_embeddings: 262144, moe_intermediate_size: 704, num_attention_heads: 16,
      num_experts: 128, num_global_key_value_heads: 2, num_hidden_layers: 30, num_key_value_heads: 8, sliding_window: 1024,
      top_k_experts: 8, vocab_size: 262144}
  Qwen3.6-35B-A3B NVFP4:
    bytes: 20000000000
    config:
      model_type: qwen3_5_moe_text
      full_attention_interval: 4
      head_dim: 256
      hidden_size: 2048
      linear_conv_kernel_dim: 4
      linear_key_head_dim: 128
      linear_num_key_heads: 16
      linear_num_value_heads: 32
      linear_value_head_dim: 128
      mamba_ssm_dtype: float32
      max_position_embeddings: 262144
      moe_intermediate_size: 512
      num_attention_heads: 16
      num_experts: 256
      num_experts_per_tok: 8
      num_hidden_layers: 40
      num_key_value_heads: 2
      partial_rotary_factor: 0.25
      vocab_size: 248320
      quantization_config: {quant_method: modelopt}
    note: The size is nominal, so only the cache is compared.
  Qwen/Qwen3.6-27B-FP8:
    bytes: 27000000000
    config:
      model_type: qwen3_5_text
      full_attention_interval: 4
      head_dim: 256
      hidden_size: 5120
      intermediate_size: 17408
      linear_conv_kernel_dim: 4
      linear_key_head_dim: 128
      linear_num_key_heads: 16
      linear_num_value_heads: 48
      linear_value_head_dim: 128
      mamba_ssm_dtype: float32
      max_position_embeddings: 262144
      num_attention_heads: 24
      num_hidden_layers: 64
      num_key_value_heads: 4
      partial_rotary_factor: 0.25
      vocab_size: 248320
      quantization_config: {quant_method: fp8}
    note: The size is nominal, and too low.
  deepseek-ai/DeepSeek-V4-Flash: &id001
    bytes: 166891691704
    config:
      model_type: deepseek_v4
      head_dim: 512
      hidden_size: 4096
      index_head_dim: 128
      max_position_embeddings: 1048576
      moe_intermediate_size: 2048
      n_routed_experts: 256
      num_attention_heads: 64
      num_experts_per_tok: 6
      num_hidden_layers: 43
      num_key_value_heads: 1
      num_nextn_predict_layers: 1
      qk_rope_head_dim: 64
      rope_scaling: {factor: 16, original_max_position_embeddings: 65536, type: yarn}
      sliding_window: 128
      vocab_size: 129280
      compress_ratios: [0, 0, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4,
        128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 128, 4, 0]
      quantization_config: {quant_method: fp8}
  deepseek-ai/DeepSeek-V4-Flash-0731: *id001
  Qwen/Qwen3-14B:
    bytes: 29549374996
    config: {model_type: qwen3, head_dim: 128, hidden_size: 5120, intermediate_size: 17408, max_position_embeddings: 40960,
      num_attention_heads: 40, num_hidden_layers: 40, num_key_value_heads: 8, vocab_size: 151936}
    note: The size is that of the loaded weights in the log.
starts:
- model: meta-llama/Llama-3.1-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 131072, requests: 58.11}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/meta-llama-llama-3-1-8b---h100-80gb--tp1pp1dp1--8192.log
- model: meta-llama/Llama-3.1-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {dtype: bfloat16, max-model-len: 8192, gpu-memory-utilization: 0.95, kv-cache-dtype: fp8, enable-prefix-caching: false}
  logged: {bytes_per_token: 65542, requests: 116.21}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/meta-llama---h100-80gb--tp1pp1dp1--8192-dtbf16-kvfp8.log
- model: meta-llama/Llama-3.1-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {dtype: float32, max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 262144, requests: 21.4}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/meta-llama-llama-3--h100-80gb--tp1pp1dp1--8192-dtf32.log
- model: meta-llama/Llama-3.1-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, pipeline-parallel-size: 4, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 33203, requests: 275.54}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/meta-llama-llama-3-1-8b---h100-80gb--tp1pp4dp1--8192.log
- model: Qwen/Qwen2.5-7B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 57341, requests: 133.79}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/qwen-qwen2-5-7b-instruct--h100-80gb--tp1pp1dp1--8192.log
- model: Qwen/Qwen2.5-72B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, tensor-parallel-size: 2, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 163975, requests: 2.43}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/qwen-qwen2-5-72b-instruc--h100-80gb--tp2pp1dp1--8192.log
- model: meta-llama/Llama-3.1-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, quantization: fp8, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 131072, requests: 64.61}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/meta-llama-llama-3---h100-80gb--tp1pp1dp1--8192-qfp8.log
- model: RedHatAI/Llama-3.3-70B-Instruct-fp8-dynamic
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, tensor-parallel-size: 2, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 163862, requests: 29.82}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/fp8dyn-llama-3-3-70b--h100-80gb--tp2pp1dp1--8192.log
- model: RedHatAI/Meta-Llama-3.1-8B-Instruct-quantized.w4a16
  vllm: 0.19.0
  card: h100-80gb
  args: {dtype: float16, max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 131072, requests: 67.71}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/w4a16-redhatai-lla--h100-80gb--tp1pp1dp1--8192-dtf16.log
- model: Qwen/Qwen3-30B-A3B
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 98336, requests: 20.54}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/qwen-qwen3-30b-a3b--h100-80gb--tp1pp1dp1--8192.log
- model: openai/gpt-oss-20b
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 49206, requests: 155.75}
  failure: sampler-warmup-oom
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/openai-gpt-oss-20b--h100-80gb--tp1pp1dp1--8192.FAILED.log
- model: openai/gpt-oss-20b
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, tensor-parallel-size: 2, enable-prefix-caching: false}
  logged: {bytes_per_token: 24600, requests: 316.07}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/openai-gpt-oss-20b--h100-80gb--tp2pp1dp1--8192.log
- model: deepseek-ai/DeepSeek-V2-Lite-Chat
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 31103, requests: 183.78}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/6417620b546c621155b3f2814b994f7abd6d18e8/accuracy/results/v0.19.0/logs/deepseek-ai-deepseek-v2---h100-80gb--tp1pp1dp1--8192.log
- model: meta-llama/Llama-4-Scout-17B-16E-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, tensor-parallel-size: 4, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 49137, requests: 44.68}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/meta-llama-llama-4-scout--h100-80gb--tp4pp1dp1--8192.log
- model: google/gemma-3-27b-it
  vllm: 0.19.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95, enable-prefix-caching: false}
  logged: {bytes_per_token: 573954, requests: 4.46}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/d3121e059da88662db39a926a3ead964be97359b/accuracy/results/v0.19.0/logs/google-gemma-3-27b-it--h100-80gb--tp1pp1dp1--8192.log
- model: mistralai/Mistral-Small-4-119B-2603
  vllm: 0.22.0
  card: h100-94gb
  args: {max-model-len: 1048576, tensor-parallel-size: 2}
  logged: {bytes_per_token: 23040, cache_gib: 17.39}
  failure: kv-cache-too-small
  source: https://github.com/kaito-project/kaito/issues/2132
  note: The report gives neither the release nor the flags, so the defaults stand in. KAITO's launcher sets
    gpu-memory-utilization to 0.84, which would explain the smaller cache.
- model: Qwen/Qwen3-VL-8B-Instruct
  vllm: 0.19.0
  card: h100-80gb
  args: {}
  logged: {bytes_per_token: 147456}
  failure: unknown
  source: https://github.com/xorbitsai/inference/issues/4926
  note: The start failed on a card that the report does not name, so only the cache is compared.
- model: google/gemma-4-31B-it
  vllm: 0.24.0
  card: h200
  args: {}
  logged: {bytes_per_token: 110797}
  source: https://github.com/redhat-performance/configiq/issues/112
  note: The size of the model and the context are inferred. The config is that of an NVFP4 copy, without its quantisation.
- model: google/gemma-4-26B-A4B
  vllm: 0.19.0
  card: a100-80gb
  args: {max-model-len: 131072, enforce-eager: true, gpu-memory-utilization: 0.9}
  logged: {cache_gib: 21.5}
  source: https://myoceane.fr/index.php/ai-vllm-a100-gemma-4/
  note: The release is inferred from the date.
- model: Qwen3.6-35B-A3B NVFP4
  vllm: 0.24.0
  card: rtx5090
  args: {max-model-len: 131072, kv-cache-dtype: fp8, max-num-batched-tokens: 8192, max-num-seqs: 1}
  logged: {bytes_per_token: 11318}
  source: https://github.com/noonghunna/club-3090/issues/652
- model: Qwen/Qwen3.6-27B-FP8
  vllm: 0.23.0
  card: h100-80gb
  args: {gpu-memory-utilization: 0.95}
  logged: {}
  failure: mamba-cache-too-small
  source: https://github.com/vllm-project/recipes/pull/551
  note: The release is inferred from the date.
- model: deepseek-ai/DeepSeek-V4-Flash
  vllm: 0.22.0
  card: gh200-96gb
  args: {tensor-parallel-size: 2, enable-expert-parallel: true, max-model-len: 30000, gpu-memory-utilization: 0.95, kv-cache-dtype: fp8,
    block-size: 256, max-num-batched-tokens: 16384}
  logged: {bytes_per_token: 238371, cache_gib: 5.44}
  failure: kv-cache-too-small
  source: https://github.com/vllm-project/vllm/issues/44376
  note: It ran through vLLM's LLM class, whose default step on this card is 16384 tokens.
- model: deepseek-ai/DeepSeek-V4-Flash-0731
  vllm: 0.25.0
  card: b200
  args: {data-parallel-size: 8, enable-expert-parallel: true, block-size: 256, gpu-memory-utilization: 0.95, kv-cache-dtype: fp8,
    max-num-batched-tokens: 8192, max-num-seqs: 256}
  logged: {requests: 19.61}
  source: https://github.com/vllm-project/vllm/issues/51454
  note: The requests are 156.9 over 8 ranks, in https://github.com/vllm-project/recipes/issues/762.
- model: Qwen/Qwen3-14B
  vllm: 0.16.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95}
  logged: {requests: 33.55}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/3fdf824d77a595cb2b83eb0d95e56e3fef54e400/accuracy/accuracy_report.md
- model: Qwen/Qwen3-14B
  vllm: 0.18.0
  card: h100-80gb
  args: {max-model-len: 8192, gpu-memory-utilization: 0.95}
  logged: {requests: 36.18}
  source: https://github.com/llm-d-incubation/llm-d-planner/blob/3fdf824d77a595cb2b83eb0d95e56e3fef54e400/accuracy/accuracy_report.md
