"""The canary: a tiny model that proves an image's kernels without the real weights."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from ovenproof.engines import server_of
from ovenproof.engines.description import CanarySupport
from ovenproof.proof.verdict import Subject
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.run.launch import MODEL

MAKER = Path(__file__).with_name("in_image.py")
REFERENCE = "canary.json"
TOLERANCE = 0.1
"""The mean difference from the reference's log-probabilities that rounding to 16 bits may explain."""

# Heads and widths divide among 16 GPUs, and the layers among 4.
SHAPE = {
    "hidden_size": 256,
    "intermediate_size": 512,
    "num_hidden_layers": 4,
    "num_attention_heads": 16,
    "num_key_value_heads": 2,
    "head_dim": 128,
}
# By Transformers' `model_type`: what differs from SHAPE and from that class's own defaults.
ARCHITECTURES: Mapping[str, Mapping[str, Any]] = {
    "gpt_oss": {"head_dim": 64, "sliding_window": 32, "num_local_experts": 8, "num_experts_per_tok": 4},
    "llama": {},
    "mistral": {"sliding_window": None},
    "qwen2": {},
    "qwen3": {},
}
FALLBACK = "llama"


@dataclass(frozen=True)
class Canary:
    architecture: str
    named: NamedRecipe
    """The recipe, with the canary's model and flags in `serve`."""
    untried: tuple[str, ...]

    @property
    def command(self) -> list[str]:
        """Given MAKER on standard input, this writes the canary as a tar archive."""
        config = {"model_type": self.architecture, **SHAPE, **ARCHITECTURES[self.architecture]}
        return ["python3", "-", json.dumps(config)]

    def folder_name(self, image: str = "") -> str:
        """Name the canary by all that it is made from."""
        inputs = json.dumps([MAKER.read_text(encoding="utf-8"), self.command, image])
        return f"canary-{self.architecture}-{hashlib.sha256(inputs.encode()).hexdigest()[:12]}"

    def marked(self, subject: Subject) -> Subject:
        """Say in a verdict's subject that it proves nothing of the real model."""
        stand_ins = tuple(dict.fromkeys(["model", *subject.stand_ins]))
        return subject.model_copy(update={"stand_ins": stand_ins, "untried": self.untried})

    def probe_settings(self) -> dict[str, Any]:
        recipe = self.named.recipe
        support = server_of(recipe).canary
        backend = support.named_backend(recipe.serve.args, recipe.env | recipe.serve.env)
        settings = {
            "reference": str(MODEL / REFERENCE),
            "tolerance": TOLERANCE if support.gives_logprobs else None,
            "attention_backend": backend,
            "logged_name": support.logged_names.get(str(backend).upper(), backend),
            "backend_lines": support.backend_lines,
        }
        return {"canary": settings, "chat": False}


def canary_for(named: NamedRecipe, model_type: str | None) -> Canary:
    """Return the canary of a recipe whose model has this `model_type`, if that is known."""
    serve, support = named.recipe.serve, server_of(named.recipe).canary
    architecture = model_type if model_type and model_type in ARCHITECTURES else FALLBACK
    kept = {flag: value for flag, value in serve.args.items() if _suits(architecture, flag, value, support)}
    changes = {
        "model": f"canary-{architecture}",
        "revision": None,
        "args": {**kept, **support.arguments},
        "env": {**serve.env, **support.env},
    }
    recipe = named.recipe.model_copy(update={"serve": serve.model_copy(update=changes)})

    untried = ["chat"] if serve.smoke.chat else []
    if serve.smoke.responses:
        untried.append("responses")
    if not support.gives_logprobs:
        untried.append("log-probabilities")
    if architecture != model_type:
        untried.append(f"the architecture {model_type}" if model_type else "the model's own architecture")
    untried += [f"--{flag}" for flag in serve.args if flag not in kept]
    return Canary(architecture, named.model_copy(update={"recipe": recipe}), tuple(untried))


def _suits(architecture: str, flag: str, value: JsonValue, support: CanarySupport) -> bool:
    """Say whether a flag of the recipe can serve this canary."""
    name = flag.removeprefix("no-")
    if name.startswith(support.model_flags):
        return False
    if name.startswith(support.expert_flags):
        return "num_local_experts" in ARCHITECTURES[architecture]
    backend = support.named_backend({flag: value}, {}) or ""
    return "MLA" not in backend.upper()  # No canary has latent attention.
