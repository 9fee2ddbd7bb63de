"""What matters about a model: its shape, from config.json, and its size, from the safetensors headers."""

import json
import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from ovenproof.advice.check.tables import table
from ovenproof.models.formats import UNREADABLE, safetensors_header, shards_in

FLOAT_TYPES = ("F64", "F32", "F16", "BF16")
MXFP4_BYTES = 17 / 32  # Half a byte a value, and a byte of scale for each 32.
# The names that configs have for one thing.
LAYERS = ("num_hidden_layers", "n_layer", "num_layers")
HEADS = ("num_attention_heads", "n_head")
KV_HEADS = ("num_key_value_heads", "num_kv_heads", "n_head_kv")
WIDTH = ("hidden_size", "n_embd")
CONTEXT = ("max_position_embeddings", "n_positions", "seq_length")
EXPERTS = ("num_local_experts", "num_experts", "n_routed_experts")


@dataclass(frozen=True)
class Weights:
    floats: int = 0
    """Values that take the server's dtype as they load."""
    mxfp4: int = 0
    other_bytes: int = 0


@dataclass(frozen=True)
class Model:
    type: str
    layers: int
    full_layers: int
    sliding_layers: int
    """Layers that are neither full nor sliding, such as linear ones, keep no cache that grows."""
    window: int
    heads: int
    kv_heads: int
    head_size: int
    latent_size: int
    """With latent attention, the values that a layer caches for a token. Otherwise 0."""
    context: int | None
    vocabulary: int
    has_experts: bool
    dtype: str | None
    quantization: str | None
    weights: Weights

    @property
    def is_weighed(self) -> bool:
        """False for a folder without safetensors."""
        return self.weights != Weights()


def built_in(model: str) -> Model | None:
    """By its Hub id, or by the name of a folder that is on another machine."""
    for hub_id, row in table("models").items():
        if model.lower() == hub_id or (
            model.startswith("/") and Path(model.lower()).name == Path(hub_id).name
        ):
            return described(row["config"], Weights(**row["weights"]))
    return None


def type_of(model: str, folder: Path | None) -> str | None:
    """Return a model's architecture, from its folder if that is here, or else from its name."""
    if folder:
        with suppress(OSError, *UNREADABLE):
            return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    known = built_in(model)
    return known.type if known else None


def read(folder: Path) -> Model | None:
    """None for a layout or an architecture that is not understood."""
    try:
        return described(json.loads((folder / "config.json").read_bytes()), _weights(_shards(folder)))
    except (OSError, ArithmeticError, *UNREADABLE):
        return None


def described(outer: Mapping[str, Any], weights: Weights) -> Model:
    config = {**outer, **(outer.get("text_config") or {})}

    def number(names: Iterable[str]) -> int:
        return next((int(config[name]) for name in names if config.get(name)), 0)

    layers, heads = number(LAYERS), number(HEADS)
    if not (0 < layers < 10_000 and 0 < heads < 10_000):
        raise ValueError("not a transformer")
    kinds = list(islice(cycle(_layer_kinds(config, layers)), layers))
    return Model(
        type=str(outer.get("model_type")),
        layers=layers,
        full_layers=kinds.count("full_attention"),
        sliding_layers=kinds.count("sliding_attention"),
        window=number(["sliding_window"]),
        heads=heads,
        kv_heads=1 if config.get("multi_query") else number(KV_HEADS) or heads,
        head_size=number(["head_dim"]) or number(WIDTH) // heads,
        latent_size=number(["kv_lora_rank"]) and number(["kv_lora_rank"]) + number(["qk_rope_head_dim"]),
        context=_stretched(number(CONTEXT), config) or None,
        vocabulary=number(["vocab_size"]),
        has_experts=bool(number(EXPERTS)),
        dtype=config.get("dtype") or config.get("torch_dtype"),
        quantization=(config.get("quantization_config") or {}).get("quant_method"),
        weights=weights,
    )


def _layer_kinds(config: Mapping[str, Any], layers: int) -> list[str]:
    """A pattern that repeats through the layers."""
    if kinds := config.get("layer_types"):
        return ["full_attention" if each == "attention" else each for each in kinds]
    if pattern := config.get("hybrid_override_pattern"):
        return ["full_attention" if each == "*" else "other" for each in pattern]
    if period := config.get("full_attention_interval") or config.get("attn_layer_period"):
        return ["other"] * (min(period, layers) - 1) + ["full_attention"]
    if not config.get("sliding_window") or config.get("use_sliding_window") is False:
        return ["full_attention"]
    period = config.get("sliding_window_pattern")
    return ["sliding_attention"] * (period - 1 if isinstance(period, int) else layers) + ["full_attention"]


def _stretched(context: int, config: Mapping[str, Any]) -> int:
    """As vLLM applies RoPE scaling to the context."""
    rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
    kind = rope.get("rope_type") or rope.get("type")
    if kind not in ("yarn", "linear", "dynamic") or "gemma3" in str(config.get("model_type")):
        return context
    start = rope.get("original_max_position_embeddings", context) if kind == "yarn" else context
    return int(start * rope.get("factor", 1))


def _shards(folder: Path) -> list[Path]:
    """Those in the index, since some folders hold the weights a second time."""
    index = folder / "model.safetensors.index.json"
    if not index.is_file():
        return list(folder.glob("[!.]*.safetensors"))
    return shards_in(index)


def _weights(shards: Iterable[Path]) -> Weights:
    floats = mxfp4 = other_bytes = 0
    for shard in shards:
        with shard.open("rb") as file:
            tensors = safetensors_header(file)
        for name, tensor in tensors.items():
            start, end = tensor["data_offsets"]
            if tensor["dtype"] in FLOAT_TYPES:
                floats += math.prod(tensor["shape"])
            elif name.endswith("_blocks"):
                mxfp4 += 2 * (end - start)
            elif not name.endswith("proj_scales"):  # MXFP4_BYTES counts those.
                other_bytes += end - start
    return Weights(floats, mxfp4, other_bytes)
