"""What a model's own files say of it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

KINDS_WITHOUT_TEXT = ("embedding", "reranker", "classifier", "speech")


def possible_kinds(settings: dict[str, Any]) -> tuple[str, ...]:
    """Return the kinds that the model may be served as, the likeliest first."""
    if settings["kind"]:
        return (settings["kind"],)
    config = _read(settings, "config.json")
    architecture = " ".join(map(str, config.get("architectures") or []))
    if config.get("model_type") == "whisper":
        return ("speech",)
    if architecture.endswith("SequenceClassification"):
        has_one_label = config.get("num_labels", len(config.get("id2label") or ())) == 1
        return ("reranker", "classifier") if has_one_label else ("classifier",)
    # A flag can make a text model embed or rank, and only the server knows whether one has.
    return ("vision" if config.get("vision_config") else "text", *KINDS_WITHOUT_TEXT)


def has_chat_template(settings: dict[str, Any]) -> bool:
    folder = _folder(settings)
    if folder and any(folder.glob("chat_template.*")):
        return True
    return bool(_read(settings, "tokenizer_config.json").get("chat_template"))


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
