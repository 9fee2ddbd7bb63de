# yaml-language-server: $schema=schema.json
description: The stock vLLM image at its newest release; CUDA 13 needs driver R580
extends: _gpt-oss
base: vllm/vllm-openai:v0.35.0
accelerator:
  kind: cuda
  version: "13.2"
  archs: ["7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "12.0"]  # Those of the image for x86-64.
engine: {name: vllm, version: 0.35.0}
profiles:
  # On 80 GB cards.
  single-gpu: {args: {max-model-len: 4096, gpu-memory-utilization: 0.9, max-num-seqs: 8}}
  multi-gpu: {args: {tensor-parallel-size: 2}}
  throughput: {args: {tensor-parallel-size: 2, max-num-seqs: 64, gpu-memory-utilization: 0.9}}
  latency: {args: {tensor-parallel-size: 2, max-num-seqs: 8, gpu-memory-utilization: 0.75}}
  # On the 64 GB H100s of MareNostrum 5.
  two-64gb: {args: {tensor-parallel-size: 2, max-num-seqs: 128, gpu-memory-utilization: 0.75}}
