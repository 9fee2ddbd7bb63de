"""Records the chosen torch. Later installs leave out what held.txt names, and verify.py compares versions."""

import json
import re
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent
FAMILY = ("torch", "torchvision", "torchaudio")
# torch brings the Triton that it was built for, under one of these names.
TRITONS = ("triton", "pytorch-triton", "pytorch-triton-rocm", "triton-rocm")

# Reversed, so that the copy which an import would find wins.
installed = {
    re.sub(r"[-_.]+", "-", each.metadata["Name"] or "").lower(): each.version
    for each in reversed(list(metadata.distributions()))
}
held = {name: installed[name] for name in FAMILY if name in installed}
(HERE / "held.txt").write_text("".join(f"{name}\n" for name in ([*held, *TRITONS] if held else [])))
(HERE / "held.json").write_text(json.dumps({"version": 1, "held": held, "already_there": sorted(installed)}))
print(
    "Holding",
    ", ".join(f"{name} {version}" for name, version in held.items()) or "nothing: there is no torch",
)
