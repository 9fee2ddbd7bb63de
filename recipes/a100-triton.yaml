# yaml-language-server: $schema=schema.json
description: Nightly torch and vLLM from source for A100; needs driver R580 (older, vllm-openai-cu12)
extends: _a100-triton
base: nvidia/cuda:13.2.1-base-ubuntu24.04  # torch's wheels bring their own CUDA libraries.
python: "3.12"
accelerator: {version: "13.2"}
torch: {channel: nightly, companions: [torchvision, torchaudio]}
