"""A model's folder: whether it is whole, and how a container gets to see it."""

import json
import struct
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import indented

CONFIGS = ("config.json", "params.json")
FORMATS = (".safetensors", ".bin", ".gguf", ".pt")
"""Weight formats, the best first."""
LFS_POINTER = b"version https://git-lfs"
MAX_HEADER_BYTES = 100_000_000  # The format's own limit.


def require_whole(folder: Path) -> None:
    """A server takes minutes to find what this finds at once."""
    if not folder.is_dir():
        raise OvenproofError(f"There is no folder {folder}.", "Correct --model or serve.model.")
    if snapshots := sorted(folder.glob("snapshots/*")):
        raise OvenproofError(
            f"{folder} is a cache's folder, not a model.", f"Give its snapshot, {snapshots[0]}."
        )
    if found := faults(folder):
        raise OvenproofError(
            f"The model in {folder} is not whole:\n{indented(found[:10])}",
            "Delete those files, and copy or `fetch` the model again.",
        )


def faults(folder: Path) -> list[str]:
    found = [] if any((folder / name).is_file() for name in CONFIGS) else [f"{CONFIGS[0]} is missing"]
    weights = [path for path in sorted(folder.iterdir()) if path.suffix in FORMATS]
    if not weights:
        return [*found, "there are no weights, such as model.safetensors"]
    # A server loads one format, so the state of the others does not matter.
    best = min((path.suffix for path in weights), key=FORMATS.index)
    for index in folder.glob(f"*{best}.index.json"):
        found += _missing_shards(index)
    return found + [
        f"{path.name} {fault}" for path in weights if path.suffix == best and (fault := _damage(path))
    ]


def _missing_shards(index: Path) -> Iterator[str]:
    try:
        shards = sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    except (OSError, ValueError, LookupError, TypeError):
        yield f"{index.name} cannot be read as an index"
    else:
        yield from (f"{shard} is missing" for shard in shards if not (index.parent / shard).exists())


def _damage(path: Path) -> str | None:
    if not path.exists():
        return f"is a link to {path.readlink()}, which is missing"
    with path.open("rb") as file:
        if file.read(len(LFS_POINTER)) == LFS_POINTER:
            return "is a Git LFS pointer (`git lfs pull` downloads the weights)"
        if path.suffix != ".safetensors":
            return None
        file.seek(0)
        try:
            (length,) = struct.unpack("<Q", file.read(8))
            tensors = json.loads(file.read(min(length, MAX_HEADER_BYTES)))
            ends = [tensor["data_offsets"][1] for name, tensor in tensors.items() if name != "__metadata__"]
        except (struct.error, ValueError, LookupError, TypeError, AttributeError):
            return "has no whole safetensors header"
    expected, actual = 8 + length + max(ends, default=0), path.stat().st_size
    return f"is truncated: it has {actual:,} of {expected:,} bytes" if actual < expected else None


def files_of(folder: Path) -> list[Path]:
    """What a server may read: no hidden files, and so no second copy in .git."""
    visible = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return [
        path for path in visible if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]


def mounts(folder: Path, target: PurePosixPath) -> dict[PurePosixPath, Path]:
    """The folder itself; or its files one by one, where links that lead out of it would dangle."""
    files = files_of(folder)
    if not any(path.is_symlink() for path in files):
        return {target: folder}
    return {target / path.relative_to(folder): path.resolve() for path in files}
