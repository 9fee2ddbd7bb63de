"""Whether one file of weights is whole, as far as its header tells. The probe carries this file."""

from __future__ import annotations

import json
import struct
import zipfile
from pathlib import Path
from typing import Any, BinaryIO

LFS_POINTER = b"version https://git-lfs"
MAX_HEADER_BYTES = 100_000_000  # The limit of safetensors.
UNREADABLE = (struct.error, ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError)
"""What reading a damaged header or index can raise."""

_GGUF_TEXT, _GGUF_LIST = 8, 9
_GGUF_BYTES = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
"""The size of each other type of value in a GGUF header."""


def damage(path: Path, suffix: str) -> str | None:
    """Say what is wrong with a file in the format `suffix`, as the end of a sentence."""
    if not path.exists():
        return f"is a link to {path.readlink()}, which is missing"
    with path.open("rb") as file:
        start = file.read(len(LFS_POINTER))
        if start == LFS_POINTER:
            return "is a Git LFS pointer (`git lfs pull` downloads the weights)"
        if suffix not in _LEAST_SIZE:
            is_cut = not start or (start.startswith(b"PK") and not zipfile.is_zipfile(path))
            return "is empty or truncated" if is_cut else None
        file.seek(0)
        try:
            expected = _LEAST_SIZE[suffix](file)
        except UNREADABLE:
            return f"has no whole {suffix[1:]} header"
    actual = path.stat().st_size
    return f"is truncated: it has {actual:,} of at least {expected:,} bytes" if actual < expected else None


def safetensors_header(file: BinaryIO) -> dict[str, Any]:
    """Read the description of each tensor, by its name."""
    tensors: dict[str, Any] = json.loads(file.read(min(_number(file, "Q"), MAX_HEADER_BYTES)))
    tensors.pop("__metadata__", None)
    return tensors


def shards_in(index: Path) -> list[Path]:
    return [
        index.parent / name for name in sorted(set(json.loads(index.read_bytes())["weight_map"].values()))
    ]


def _safetensors_size(file: BinaryIO) -> int:
    ends = [int(tensor["data_offsets"][1]) for tensor in safetensors_header(file).values()]
    return file.tell() + max(ends, default=0)


def _gguf_size(file: BinaryIO) -> int:
    """Return a lower bound: the header does not give the last tensor's size, but no type is below a bit."""
    if file.read(4) != b"GGUF":
        raise ValueError
    _version, tensors, settings = struct.unpack("<IQQ", file.read(20))
    for _ in range(settings):
        _skip(file, _GGUF_TEXT)
        _skip(file, _number(file, "I"))
    end = 0
    for _ in range(tensors):
        _skip(file, _GGUF_TEXT)
        values = 1
        for _ in range(_number(file, "I")):
            values *= _number(file, "Q")
        _type, offset = struct.unpack("<IQ", file.read(12))
        end = max(end, offset + values // 8)
    return file.tell() + end


def _skip(file: BinaryIO, kind: int, count: int = 1) -> None:
    if kind in _GGUF_BYTES:
        file.seek(min(count * _GGUF_BYTES[kind], MAX_HEADER_BYTES), 1)
        return
    for _ in range(count):
        if kind == _GGUF_TEXT:
            file.seek(min(_number(file, "Q"), MAX_HEADER_BYTES), 1)
        elif kind == _GGUF_LIST:
            _skip(file, _number(file, "I"), _number(file, "Q"))
        else:
            raise ValueError


def _number(file: BinaryIO, code: str) -> int:
    number: int = struct.unpack(f"<{code}", file.read(struct.calcsize(code)))[0]
    return number


_LEAST_SIZE = {".safetensors": _safetensors_size, ".gguf": _gguf_size}
