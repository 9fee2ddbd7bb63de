# yaml-language-server: $schema=schema.json
description: vLLM's official CUDA wheel on plain Debian; builds with no GPU and no registry
extends: _gpt-oss
base: debootstrap:trixie
python: "3.13"
accelerator:
  kind: cuda
  version: "13.0"
  archs: ["7.5", "8.0", "8.6", "8.9", "9.0", "10.0", "12.0"]
engine: {name: vllm, version: 0.35.0}
apt: [gcc, libc6-dev, python3-dev]  # Triton compiles its launchers as it runs.
torch:
  version: 2.14.0
  companions: [torchvision==0.29.2, torchaudio==2.11.1]
pip: [vllm==0.35.0]
env:
  # What a CUDA base image would tell the NVIDIA container toolkit.
  NVIDIA_DRIVER_CAPABILITIES: compute,utility
  VLLM_USE_FLASHINFER_SAMPLER: 0  # FlashInfer would compile it as the server starts.
verify:
  imports: [vllm, triton, openai_harmony]
profiles:
  single-gpu: {args: {max-model-len: 4096, gpu-memory-utilization: 0.9, max-num-seqs: 8}}
  multi-gpu: {args: {tensor-parallel-size: 2}}
