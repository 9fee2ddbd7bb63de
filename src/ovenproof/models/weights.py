"""How large a model's weights are, from their headers or from their size alone."""

import json
import math
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ovenproof.models.formats import UNREADABLE, safetensors_header, shards_in
from ovenproof.models.wholeness import GGUF, SHARD, best_weights

FLOAT_BYTES = {"F64": 8, "F32": 4, "F16": 2, "BF16": 2}
MXFP4_BYTES = 17 / 32  # Half a byte a value, and a byte of scale for each 32.
LARGEST_BYTES = 2**50
INDEXES = ("model.safetensors.index.json", "pytorch_model.bin.index.json")
_MAIN_SERIES = re.compile(r"(pytorch_)?model(-\d+-of-\d+)?\.\w+")


@dataclass(frozen=True)
class Weights:
    floats: int = 0
    """Values that take the server's dtype as they load."""
    mxfp4: int = 0
    other_bytes: int = 0


def from_headers(folder: Path) -> Weights | None:
    """Weigh the safetensors files, if all of them are here."""
    floats = mxfp4 = other_bytes = 0
    try:
        for shard in _shards(folder):
            with shard.open("rb") as file:
                tensors = safetensors_header(file)
            for name, tensor in tensors.items():
                start, end = map(int, tensor["data_offsets"])
                if tensor["dtype"] in FLOAT_BYTES:
                    floats += math.prod(map(int, tensor["shape"]))
                elif name.endswith("_blocks"):
                    mxfp4 += 2 * (end - start)
                elif not name.endswith("proj_scales"):  # MXFP4_BYTES counts those.
                    other_bytes += end - start
    except (OSError, *UNREADABLE):
        return None
    return Weights(floats, mxfp4, other_bytes) if is_size(floats + mxfp4 + other_bytes) else None


def stated_size(folder: Path) -> int | None:
    """Return the `total_size` that the folder's index states."""
    for name in INDEXES:
        with suppress(OSError, *UNREADABLE):
            return total_size(json.loads((folder / name).read_bytes()))
    return None


def total_size(index: dict[str, dict[str, int]]) -> int | None:
    size = int(index["metadata"]["total_size"])
    return size if is_size(size) else None


def one_copy(names: Collection[str]) -> list[str]:
    """Choose the files that hold the weights once. A repository may have several formats and precisions."""
    files = best_weights([name for name in names if "/" not in name and not name.endswith(GGUF)])
    main = [name for name in files if _MAIN_SERIES.fullmatch(name)]
    return main or [name for name in files if not name.startswith("consolidated")] or files


def is_size(size: object) -> bool:
    return isinstance(size, int) and 0 < size < LARGEST_BYTES


def _shards(folder: Path) -> list[Path]:
    index = folder / INDEXES[0]
    if index.is_file():
        return shards_in(index)
    names = one_copy([file.name for file in folder.glob("*.safetensors")])
    promised = max((int(shard["count"]) for shard in map(SHARD.fullmatch, names) if shard), default=0)
    return [folder / name for name in names] if len(names) >= promised else []
