"""What a model is called, and when two names mean the same one. The probe carries this file."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

_IN_CACHE = re.compile(r"/models--(?P<id>[^/]+)/snapshots/(?P<commit>[^/]+)(?P<file>/.+\.gguf)?/?$")


def name_of_path(path: str) -> str:
    """Return the Hub id of a snapshot in the Hugging Face cache, or else the last part of the path."""
    cached = _IN_CACHE.search(path)
    if cached:
        return cached["id"].replace("--", "/") + (cached["file"] or "")
    return PurePosixPath(path).name


def commit_of_path(path: str) -> str | None:
    """Return the commit of a snapshot in the Hugging Face cache."""
    cached = _IN_CACHE.search(path)
    return cached["commit"] if cached else None


def has_tag(file: str, tag: str) -> bool:
    """Say whether a GGUF file has the quantisation that `OWNER/NAME:TAG` asks for."""
    tagged = re.fullmatch(rf"(.*[-./])?{re.escape(tag)}(-\d+-of-\d+)?\.gguf", file, re.IGNORECASE)
    return bool(tagged) and "mmproj" not in file


def is_same(one: str, other: str) -> bool:
    """Compare two names. A folder's name has no owner, and so matches a model of any owner."""
    for tagged, file in ((one, other), (other, one)):
        repository, colon, tag = tagged.partition(":")
        if colon and file.lower().startswith(f"{repository.lower()}/"):
            return has_tag(file, tag)
    if "/" in one and "/" in other:
        return one.lower() == other.lower()
    return one.rpartition("/")[2].lower() == other.rpartition("/")[2].lower()
