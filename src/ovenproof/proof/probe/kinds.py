"""What a model's own files say of it."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

KINDS_WITHOUT_TEXT = ("embedding", "reranker", "classifier", "speech")
NAMED_FOR_CHAT = re.compile(r"instruct|chat|-it\b", re.IGNORECASE)
ENDS_A_TURN = re.compile(r"im_end|eot|end_of_turn|<\|return\|>|<\|end\|>")


def possible_kinds(settings: dict[str, Any]) -> tuple[str, ...]:
    """Return the kinds that the model may be served as, the likeliest first."""
    if settings["kind"]:
        return (settings["kind"],)
    config = _read(settings, "config.json")
    if config.get("model_type") == "whisper":
        return ("speech",)
    if "SequenceClassification" in str(config.get("architectures")):
        labels = config.get("id2label")
        has_one_label = config.get("num_labels") == 1 or (isinstance(labels, dict) and len(labels) == 1)
        return ("reranker", "classifier") if has_one_label else ("classifier",)
    # A flag can make a text model embed or rank, and only the server knows whether one has.
    return ("vision" if config.get("vision_config") else "text", *KINDS_WITHOUT_TEXT)


def is_made_for_chat(settings: dict[str, Any], name: str) -> bool:
    """Say whether a model's name, its template or the token that ends its text shows that it should chat."""
    folder, tokenizer = _folder(settings), _read(settings, "tokenizer_config.json")
    has_template = tokenizer.get("chat_template") or (folder and any(folder.glob("chat_template.*")))
    return bool(
        has_template or NAMED_FOR_CHAT.search(name) or ENDS_A_TURN.search(str(tokenizer.get("eos_token")))
    )


def hears(settings: dict[str, Any]) -> bool:
    """Say whether a model that writes text also takes sound."""
    return '"audio_config": {' in json.dumps(_read(settings, "config.json"))


def trained_context(settings: dict[str, Any]) -> int | None:
    config = _read(settings, "config.json")
    length = config.get("max_position_embeddings") or config.get("n_positions")
    return length if isinstance(length, int) else None


def _folder(settings: dict[str, Any]) -> Path | None:
    """Return the model's folder. There is none for a server that was running already."""
    return Path(settings["weights"][0]["path"]) if settings["weights"] else None


def _read(settings: dict[str, Any], name: str) -> dict[str, Any]:
    folder = _folder(settings)
    try:
        return dict(json.loads((folder / name).read_bytes())) if folder else {}
    except (OSError, ValueError, TypeError):
        return {}
