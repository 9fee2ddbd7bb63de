"""Verifies with no GPU that a package's compiled libraries load, and hold code for each architecture.

Usage: python3 -m native.kernels SETTINGS_JSON
"""

from __future__ import annotations

import ctypes
import importlib.util
import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import stub_driver
from .library import Library, NotALibraryError


def folder_of(package: str) -> Path | None:
    spec = importlib.util.find_spec(package)
    return Path(spec.origin).parent if spec and spec.origin else None


def files(patterns: Iterable[str]) -> list[Path]:
    """Return the installed files that match. A pattern starts with its package, as in vllm/*.so."""
    found: list[Path] = []
    for pattern in patterns:
        package, _, inside = pattern.partition("/")
        if folder := folder_of(package):
            found += sorted(folder.glob(inside))
    return list(dict.fromkeys(found))


def read(paths: Iterable[Path]) -> dict[Path, Library]:
    libraries = {}
    for path in paths:
        try:
            libraries[path] = Library.at(path)
        except NotALibraryError:
            sys.exit(f"verify: {path} is damaged. Build again with --no-cache, and look at the `run` steps.")
    return libraries


def missing_libraries(patterns: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        if not files([pattern]):
            yield (
                f"no file matches {pattern}, so the image lacks kernels that the server needs. "
                f"Install a CUDA build of {pattern.partition('/')[0]}, and let no step remove them."
            )


def missing_architectures(libraries: Mapping[Path, Library], archs: Sequence[str]) -> Iterator[str]:
    for path, library in libraries.items():
        if lacking := [arch for arch in archs if not library.runs_on(arch)]:
            present = ", ".join(library.gpu_architectures()) or "no GPU"
            yield (
                f"{path.name} has no code for {', '.join(lacking)}: it was compiled for {present}. "
                "Correct accelerator.archs, or install a build for those GPUs."
            )


def load_failures(libraries: Mapping[Path, Library]) -> Iterator[str]:
    stub_driver.load_for(libraries.values())
    try:
        torch = importlib.import_module("torch")  # It brings the libraries that the others link to.
    except Exception as error:
        yield f"`import torch` fails: {type(error).__name__}: {error}"
        return
    for path in libraries:
        print(f"verify: loading {path}", flush=True)  # A library that does not fit may end the process.
        try:
            ctypes.CDLL(str(path))
        except OSError as error:
            cause = str(error).removeprefix(f"{path}: ")
            yield (
                f"{path.name} does not load with torch {torch.__version__}: {cause}. "
                "Choose the torch that it was compiled for, or compile it under `sources`."
            )


def import_failures(modules: Iterable[str]) -> Iterator[str]:
    for module in modules:
        if files([f"{module.replace('.', '/')}/__init__.py"]):
            try:
                importlib.import_module(module)
            except ImportError as error:
                yield f"`import {module}` fails: {error} Let no step remove its libraries."


def main(settings: dict[str, Any]) -> None:
    patterns = [
        each for each in settings["kernels"] if settings["required"] or folder_of(each.partition("/")[0])
    ]
    if not patterns:
        return
    with_kernels = read(files(patterns))
    faults = [
        *missing_libraries(patterns),
        *missing_architectures(with_kernels, settings["archs"]),
        *load_failures({**with_kernels, **read(files(settings["libraries"]))}),
    ]
    faults = faults or list(import_failures(settings["modules"]))
    if faults:
        sys.exit("\n".join(f"verify: {fault}" for fault in faults))
    for path, library in with_kernels.items():
        print(f"verify: {path.name} has code for {', '.join(library.gpu_architectures())}")


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
