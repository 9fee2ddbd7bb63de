"""Whether a model is whole. A server takes minutes to find what this finds at once.

The probe carries this file, so that a job judges its model by the same rules.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ovenproof.models.formats import UNREADABLE, damage, shards_in

Layout = Literal["model", "adapter", "any"]
"""What a folder is meant to hold. `any` is for a server whose formats are not known."""

GGUF = ".gguf"
FORMATS = (".safetensors", ".bin", GGUF, ".pt")
"""Weight formats, the best first."""
CONFIGS = {"model": ("config.json", "params.json"), "adapter": ("adapter_config.json",), "any": ()}
"""A folder needs one of these."""
TRAINING_STATE = re.compile(r"training_args|optimizer|scheduler|scaler|rng_state")
SHARD = re.compile(r"(?P<stem>.+)-(?P<number>\d{5})-of-(?P<count>\d{5})(?P<suffix>\.\w+)")
FETCH_AGAIN = "Delete what is damaged, and copy or `fetch` the model again."


class Fault(NamedTuple):
    text: str
    is_damage: bool = False
    """Otherwise something is absent."""
    remedy: str = FETCH_AGAIN


def faults(path: Path, layout: Layout) -> list[Fault]:
    """Return what is wrong with a model's folder, or with its one GGUF file."""
    if not path.is_dir():
        if path.suffix != GGUF and path.suffix in FORMATS:
            return [Fault("it is one file of a model, and not a GGUF file", remedy="Give its folder.")]
        return [*split_gguf(path.name), *_damaged(path, GGUF)]
    names = [file.name for file in sorted(path.iterdir())]
    found = absences(names, layout)
    for config in CONFIGS[layout]:
        if config in names and not _is_json_object(path / config):
            found.append(Fault(f"{config} is not a JSON object", is_damage=True))
    weights = best_weights(names)
    for name in weights:
        found += _damaged(path / name, Path(name).suffix)
    return found + list(_missing_shards(path, weights))


def absences(names: Collection[str], layout: Layout) -> list[Fault]:
    """Return what a folder lacks, from the names of its files alone."""
    if layout == "any":
        return [] if names else [Fault("it is empty")]
    weights, configs = best_weights(names), CONFIGS[layout]
    found = []
    if not any(config in names for config in configs):
        if CONFIGS["adapter"][0] in names:
            remedy = "Give its base model as the model, and name the adapter under serve.adapters."
            return [Fault("it is a LoRA adapter, not a model", remedy=remedy)]
        if weights and weights[0].endswith(GGUF):
            return [Fault("it holds GGUF files", remedy=f"Name one of them, such as {weights[0]}.")]
        if layout == "adapter" and CONFIGS["model"][0] in names:
            return [Fault("it is a whole model, not a LoRA adapter", remedy="Give it as the model.")]
        found.append(Fault(f"{configs[0]} is missing"))
    if not weights:
        example = "adapter_model" if layout == "adapter" else "model"
        found.append(Fault(f"there are no weights, such as {example}.safetensors"))
    return found


def best_weights(names: Collection[str]) -> list[str]:
    """Return the weights in the format that a server would load. The state of the others does not matter."""
    visible = [name for name in names if not name.startswith(".") and not TRAINING_STATE.match(name)]
    for suffix in FORMATS:
        if weights := [name for name in visible if name.endswith(suffix)]:
            return weights
    return []


def split_gguf(name: str) -> list[Fault]:
    remedy = "Join the parts with `llama-gguf-split --merge`, and name that file."
    return [Fault(f"{name} is one part of a split GGUF file", remedy=remedy)] if SHARD.fullmatch(name) else []


def _damaged(path: Path, suffix: str) -> list[Fault]:
    fault = damage(path, suffix)
    return [Fault(f"{path.name} {fault}", is_damage=path.exists())] if fault else []


def _is_json_object(path: Path) -> bool:
    try:
        return isinstance(json.loads(path.read_bytes()), dict)
    except (OSError, *UNREADABLE):
        return False


def _missing_shards(folder: Path, weights: list[str]) -> Iterator[Fault]:
    wanted: set[Path] = set()
    for index in folder.glob(f"[!.]*{Path(weights[0]).suffix}.index.json") if weights else []:
        try:
            wanted.update(shards_in(index))
        except (OSError, *UNREADABLE):
            yield Fault(f"{index.name} cannot be read as an index", is_damage=True)
    if not wanted:
        wanted = {folder / name for name in _numbered_series(weights)}
    yield from (Fault(f"{shard.name} is missing") for shard in sorted(wanted) if not shard.exists())


def _numbered_series(weights: list[str]) -> set[str]:
    """Return the shards that names such as model-00001-of-00003.safetensors promise."""
    shards = [shard for shard in map(SHARD.fullmatch, weights) if shard]
    first = 0 if any(int(shard["number"]) == 0 for shard in shards) else 1
    series = {(shard["stem"], shard["count"], shard["suffix"]) for shard in shards}
    return {
        f"{stem}-{number:05}-of-{count}{suffix}"
        for stem, count, suffix in series
        for number in range(first, first + int(count))
    }
