description: vLLM for CPUs, from an image that is built already
base: ovenproof/cpu-source:latest
engine: {name: vllm, version: 0.10.2}
serve:
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  env: {VLLM_CPU_OMP_THREADS_BIND: all, VLLM_CPU_KVCACHE_SPACE: 1}
  args: {dtype: float32, max-model-len: 1024, enforce-eager: true, enable-prefix-caching: false}
  workloads:
    brief: {input: 16, output: 4, prompts: 4, concurrency: 2}
