"""Writing a recipe's lock, and keeping its files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import ovenproof
from ovenproof.advice.explain import diagnosed
from ovenproof.image.lock import keep, resolve
from ovenproof.recipe import locked
from ovenproof.recipe.lock import UNPINNED, Lock
from ovenproof.recipe.schema import NamedRecipe, Recipe
from ovenproof.system.containers import connect
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import shown
from ovenproof.system.project import Outputs, Project, write_text


@dataclass(frozen=True)
class Written:
    recipe: str
    path: Path
    changed: bool
    packages: int
    kept: Path | None
    kept_bytes: int
    changes: list[str]
    """The pins that differ from the earlier lock's."""
    unpinned: list[str]


def write_lock(
    project: Project, named: NamedRecipe, *, folder: Path | None, fresh: bool, host_network: bool
) -> Written:
    path, recipe, outputs = locked.own_lock(named), named.recipe, project.outputs(named.name)
    _check_places(named, folder, outputs)
    with outputs.exclusively():
        before = _earlier(named, fresh=fresh)
        earlier = Path(before.kept) if before.kept else None
        folder = folder.resolve() if folder else earlier
        lock = Lock() if fresh else locked.still_valid(recipe, before)
        if not resolve.is_whole(recipe, lock):
            if folder:  # The pins that stay are installed from it, and may have left their index.
                keep.keep(keep.wanted(recipe, lock), folder, earlier)
            lock = lock.model_copy(update={"kept": folder and str(folder)})
            with connect() as tool, diagnosed(outputs.build_log):
                lock = resolve.resolve(recipe, lock, tool, outputs, host_network=host_network)
        files = keep.wanted(recipe, lock)
        if folder:
            keep.keep(files, folder, earlier)
        described = {"recipe": locked.key_digests(recipe), "files": locked.locked_files(recipe)}
        lock = lock.model_copy(update={**described, "kept": folder and _spelled(folder, path, project)})
        text = lock.text()
        changed = not path.is_file() or path.read_text(encoding="utf-8", errors="replace") != text
        if changed:
            write_text(path, text)
    return Written(
        named.name,
        path,
        changed,
        packages=sum(map(len, lock.installs.values())),
        kept=folder,
        kept_bytes=sum((folder / each.file).stat().st_size for each in files) if folder else 0,
        changes=_changes(before, lock) if before.bases else [],
        unpinned=list(_unpinned(recipe, lock)),
    )


def _check_places(named: NamedRecipe, folder: Path | None, outputs: Outputs) -> None:
    if named.path.is_relative_to(Path(ovenproof.__file__).resolve().parent):
        raise OvenproofError(
            f"{named.name} is part of the installed ovenproof, so no lock is written beside it.",
            f"Lock a recipe of your own: `init --recipe {named.name} --extends {named.name}` writes one.",
        )
    if folder and folder.exists() and not folder.is_dir():
        raise OvenproofError(f"{shown(folder)} is not a folder.", "Give --keep a folder, or a new name.")
    if folder and folder.resolve().is_relative_to(outputs.folder.resolve()):
        raise OvenproofError(
            f"Builds and `clean` remove things in {shown(outputs.folder)}.",
            "Give --keep a folder outside it.",
        )
    if folder and not str(folder).isprintable():
        raise OvenproofError(f"A lock cannot carry the name {str(folder)!r}.", "Give --keep another.")


def _earlier(named: NamedRecipe, *, fresh: bool) -> Lock:
    try:
        return locked.read_with_folder(named.lock_path) if named.lock_path else Lock()
    except OvenproofError:
        if fresh:
            return Lock()
        raise


def _spelled(folder: Path, lock: Path, project: Project) -> str:
    """A folder in the project moves with it."""
    return os.path.relpath(folder, lock.parent) if folder.is_relative_to(project.root) else str(folder)


def _changes(before: Lock, after: Lock) -> list[str]:
    def pins(lock: Lock) -> dict[str, str]:
        return {
            **lock.bases,
            **{f"sources.{name}": str(each.commit or each.sha256) for name, each in lock.sources.items()},
            **{
                f"{step}: {name}": each.url or each.version
                for step, packages in lock.installs.items()
                for name, each in packages.items()
            },
        }

    old, new = pins(before), pins(after)
    return [
        f"{key} {old.get(key, 'none')} -> {new.get(key, 'none')}"
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _unpinned(recipe: Recipe, lock: Lock) -> Iterator[str]:
    yield from (
        f"the base {base}, which is from no registry" for base, pin in lock.bases.items() if pin == UNPINNED
    )
    if recipe.torch and recipe.torch.apt:
        yield "torch, which comes from apt"
    if recipe.apt or lock.installs:
        yield "apt packages"
    if recipe.run or any(each.run or each.before_compile for each in recipe.sources.values()):
        yield "whatever `run` steps fetch"
    for name in recipe.sources:
        yield f"the wheel of {name}, which is made from a pinned source"
    for packages in lock.installs.values():
        yield from (
            f"the build requirements of {name}" for name, each in packages.items() if not each.is_wheel
        )
