"""Listing a model's files, and taking their fingerprint. The probe carries this file."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

BLOCK = 65_536
READ_WHOLE = 8192 * BLOCK
"""Larger files are sampled, so that a model of 100 GB keeps no GPU and no `publish` waiting."""
SAMPLES = 256


def files_of(folder: Path, *, hidden: bool = False) -> list[Path]:
    """Return the files in a folder, also behind links. Hidden ones hold second copies, as in .git."""
    return list(_walk(folder, hidden, ()))


def fingerprint(path: Path) -> str | None:
    """Hash a file, or a folder's names and files. It is the same for every copy, and None if unreadable."""
    digest = hashlib.sha256()
    try:
        for file in files_of(path) if path.is_dir() else [path]:
            digest.update(os.fsencode(file.relative_to(path)) + b"\0%d\0" % file.stat().st_size)
            for block in _blocks(file):
                digest.update(block)
    except OSError:
        return None
    return digest.hexdigest()[:32]


def _walk(folder: Path, hidden: bool, above: tuple[str, ...]) -> Iterator[Path]:
    real = os.path.realpath(folder)
    if real in above:  # A link leads back to here.
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") and not hidden:
            continue
        if path.is_dir():
            yield from _walk(path, hidden, (*above, real))
        elif path.is_file():
            yield path


def _blocks(path: Path) -> Iterator[bytes]:
    size = path.stat().st_size
    step = BLOCK if size <= READ_WHOLE else size // SAMPLES
    with path.open("rb") as file:
        for start in range(0, size, step):
            file.seek(start)
            yield file.read(BLOCK)
