# /// script
# requires-python = ">=3.11"
# dependencies = ["transformers"]
# ///
"""Writes the defaults that `check` gives to the keys which a config.json leaves out, from Transformers.

    uv run scripts/generate_model_defaults.py

It builds the config of each language model that Transformers has. That needs no torch and no model.
"""

import dataclasses
import json
import re
import runpy
from pathlib import Path
from typing import Any

import transformers
from transformers.models.auto.modeling_auto import (
    MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
    MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
    MODEL_FOR_MASKED_LM_MAPPING_NAMES,
)

READER = runpy.run_path(str(Path(__file__).resolve().parents[1] / "src/ovenproof/models/shape/config.py"))
SIZES = re.compile(
    r"(num_hidden_|n_|num_)layers?|n_heads?|num_(attention|key_value)_heads|\w*head_dim"
    r"|(hidden|\w*intermediate|vocab)_size|n_embd|d_model"
    r"|max_position_embeddings|n_positions|max_seq_len|\w*_experts|num_experts_per_tok|first_k_dense_replace"
    r"|\w*(layer_step|layer_period)|tie_word_embeddings|is_encoder_decoder|multi_query|n_groups|expand"
    r"|attention_(chunk_size|k_eq_v)|mamba_n_heads|partial_rotary_factor"
)
# Their config classes set these in code, where no field shows them.
SET_IN_CODE = {
    "diffusion_gemma_text": {"global_head_dim": 512},
    "gemma4_text": {"global_head_dim": 512},
    "gemma4_unified_text": {"global_head_dim": 512},
}
Settings = dict[str, Any]


def declared(config: Any) -> Settings:
    """Return a class's defaults as written. An instance also has those that follow from other keys."""
    fields = {field.name: field.default for field in dataclasses.fields(config)}
    return {name: value for name, value in fields.items() if value is not dataclasses.MISSING}


def layer_pattern(config: Any) -> Settings:
    """Return the kinds of layer that repeat by default. An empty pattern means that none repeats."""
    kinds = list(getattr(config, "layer_types", None) or [])
    if {*kinds} <= {"full_attention"}:
        return {"default_layer_pattern": kinds[:1]} if kinds else {}
    try:
        longer = list(type(config)(num_hidden_layers=120).layer_types)
    except Exception:  # The class has a fixed list, which fits no other number of layers.
        return {"default_layer_pattern": []}
    periods = [period for period in range(1, 13) if longer == (longer[:period] * 120)[:120]]
    repeats = periods and longer[: len(kinds)] == kinds
    return {"default_layer_pattern": longer[: periods[0]] if repeats else []}


def defaults_of(name: str) -> dict[str, Settings]:
    """Return the defaults of a type, and those of the language model inside it."""
    inner = transformers.CONFIG_MAPPING[name]().get_text_config(decoder=True)
    plain = type(inner)()
    own = declared(plain) | layer_pattern(plain) | SET_IN_CODE.get(inner.model_type, {})
    if inner.model_type == name:
        is_masked = name in MODEL_FOR_MASKED_LM_MAPPING_NAMES
        return {name: own | {"is_encoder": is_masked}}
    before = plain.to_dict()
    changed = {key: value for key, value in inner.to_dict().items() if value != before.get(key)}
    return {inner.model_type: own, name: own | {key: changed[key] for key in changed if key != "layer_types"}}


def is_needed(name: str, value: Any) -> bool:
    if name in ("default_layer_pattern", "use_sliding_window"):
        return value is not None
    matters = name == "is_encoder" or SIZES.fullmatch(name) or READER["may_change_the_cache"](name)
    return bool(value and matters) and isinstance(value, int | float | str | list | tuple)


def main() -> None:
    transformers.logging.set_verbosity_error()
    names = {
        *MODEL_FOR_CAUSAL_LM_MAPPING_NAMES,
        *MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING_NAMES,
        *MODEL_FOR_MASKED_LM_MAPPING_NAMES,
    }
    types: dict[str, Settings] = {}
    for name in sorted(names):
        try:
            found = defaults_of(name)
        except Exception as error:  # Some types are only a frame for two others, and have no defaults.
            print(f"left out {name}: {type(error).__name__}")
            continue
        types = found | types | {name: found[name]}
    rows = []
    for name in sorted(filter(None, types)):
        needed = {key: value for key, value in types[name].items() if is_needed(key, value)}
        rows.append(f"{json.dumps(name)}: {json.dumps(needed)}")
    source = f"Transformers {transformers.__version__}, by scripts/generate_model_defaults.py; do not edit"
    READER["DEFAULTS"].write_text(f'{{"source": "{source}", "types": {{\n' + ",\n".join(rows) + "\n}}\n")


if __name__ == "__main__":
    main()
