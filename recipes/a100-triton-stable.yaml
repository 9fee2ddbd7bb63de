# yaml-language-server: $schema=schema.json
description: vLLM from source for A100, with a released torch; builds with no registry, needs driver R580
extends: _a100-triton
base: debootstrap:trixie
python: "3.13"
accelerator: {version: "13.0"}
torch:
  version: 2.14.0
  companions: [torchvision==0.29.2, torchaudio==2.11.1]
