"""Makes a source's wheel from a release's compiled libraries, or else writes down why it must be compiled.

Usage: python3 -m native.precompiled SETTINGS_JSON
"""

from __future__ import annotations

import importlib.util
import json
import re
import runpy
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from .library import Library
from .release import BuiltRelease, matches

# Functions of torch's C++ interface, which changes with each release. Its stable interface is plain C.
TORCH_CPP_SYMBOL = re.compile(r"_Z[A-Z]*(2at|3c10|5torch)")
MOST_FILES_NAMED = 3


class InstalledTorch(NamedTuple):
    version: str
    cuda: str | None


class TorchTooOldError(Exception):
    """A compile would not help, since the source's Python calls the newer torch too."""


def installed_torch() -> InstalledTorch | None:
    """Read torch's version without the seconds that importing it takes."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return None
    facts = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    return InstalledTorch(facts["__version__"].partition("+")[0], facts.get("cuda"))


def native_change(names: Sequence[str], release: BuiltRelease) -> str | None:
    if not names:
        return None
    listed = ", ".join(names[:MOST_FILES_NAMED])
    if len(names) > MOST_FILES_NAMED:
        listed += f" and {len(names) - MOST_FILES_NAMED} more"
    return f"it differs from {release.title} in {listed}"


def torch_misfits(
    release: BuiltRelease, libraries: Mapping[str, Library], torch: InstalledTorch | None
) -> Iterator[str]:
    """Yield what keeps the release's libraries from working with the image's torch."""
    needs = {name: " ".join(library.needed_libraries()) for name, library in libraries.items()}
    users = [name for name in libraries if re.search(r"\blib(torch|c10)", needs[name])]
    if not users:
        return
    if torch is None:
        yield f"{users[0]} needs torch, and the image has none"
        return

    pin = re.search(r"^Requires-Dist: torch ?\(?== ?(\d[\w.]*)", release.metadata(), re.MULTILINE)
    its_torch = f"torch {pin[1]}" if pin else "a torch that the release does not name"
    if not pin or pin[1] != torch.version:
        for name in users:
            if any(map(TORCH_CPP_SYMBOL.match, libraries[name].imported_symbols())):
                yield f"{name} works only with {its_torch}, and the image has {torch.version}"
    if pin and minor_release(torch.version) < minor_release(pin[1]):
        raise TorchTooOldError(
            f"{release.title} is written for {its_torch}, and torch {torch.version} is older."
        )
    for name in users:
        cuda = re.search(r"libcudart\.so\.(\d+)", needs[name])
        if cuda and cuda[1] != (torch.cuda or "").partition(".")[0]:
            yield f"{name} is for CUDA {cuda[1]}, and torch {torch.version} is not"


def minor_release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def gpu_misfits(
    libraries: Mapping[str, Library], archs: Sequence[str], required: Sequence[str]
) -> Iterator[str]:
    """Yield what lacks code for an architecture: one of the `required` libraries, or else all of them."""
    with_kernels = {name: library for name, library in libraries.items() if library.gpu_architectures()}
    for arch in archs:
        if arch.startswith("gfx"):
            yield from (f"nothing shows that {name} has code for {arch}" for name in libraries)
            continue
        lacking = [name for name, library in with_kernels.items() if not library.runs_on(arch)]
        for name in lacking:
            if matches(name, required) or len(lacking) == len(with_kernels):
                yield f"{name} has no code for {arch}"


def reasons_to_compile(
    release: BuiltRelease, native: Sequence[str], settings: dict[str, Any]
) -> Iterator[str]:
    if reason := native_change(native, release):
        yield reason
    libraries = release.libraries()
    yield from torch_misfits(release, libraries, installed_torch())
    yield from gpu_misfits(libraries, settings["archs"], settings["kernels"])


def main(settings: dict[str, Any]) -> None:
    name, marker = settings["name"], settings["marker"]
    release = BuiltRelease(Path(settings["release"]), settings["leave_out"])
    changes = release.changes_in(Path(settings["source"]))
    native = [path for path in changes if not release.is_python(path)]
    try:
        reason = next(reasons_to_compile(release, native, settings), None)
    except TorchTooOldError as error:
        sys.exit(
            f"{error} Choose a newer torch. To try this one anyway, set sources.{name}.precompiled=null."
        )
    if reason:
        print(f"{marker}{name} must be compiled, because {reason}")
        Path(settings["reason_file"]).write_text(f"{reason}\n")
        return
    print(f"{marker}Take the compiled libraries of {release.title}")
    print("Files that differ from the release's:", ", ".join(changes) or "none")
    for path in changes:
        if matches(path, settings["leave_out"]):
            print(f"{marker}Leave out {path} as `leave_out` says, although it has changed")
    release.write_wheel(changes, Path(settings["wheels"]))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
