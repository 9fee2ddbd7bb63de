"""Writing the rendered files of recipes, or comparing them with what is there."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ovenproof.recipe import selection
from ovenproof.recipe.locked import locked
from ovenproof.render.context import DEFINITION, DOCKERFILE, Context, render
from ovenproof.render.files import FOLDER, RECORDS_FOLDER
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say, shown
from ovenproof.system.project import Project


@dataclass(frozen=True)
class Rendered:
    name: str
    folder: Path
    changed: list[str]


def render_recipes(
    project: Project, reference: str | None, sets: Sequence[str], out: Path | None, *, write: bool
) -> list[Rendered]:
    recipes = selection.one_or_all(project, reference, sets, everything=reference is None)
    results = []
    for named in [locked(each, say) for each in recipes]:
        folder = out if out and reference else (out or project.dockerfiles) / named.name
        context = render(named.name, named.recipe)
        results.append(Rendered(named.name, folder.resolve(), context.drift(folder)))
        if write and results[-1].changed:
            _require_ours(folder, context)
            context.write(folder)
    return results


def _require_ours(folder: Path, context: Context) -> None:
    """Writing replaces both build files and the whole of their folder."""
    was_rendered = (folder / RECORDS_FOLDER / "recipe.json").is_file()
    in_the_way = [] if was_rendered else [folder / name for name in (DOCKERFILE, DEFINITION, FOLDER)]
    inputs = (each for each in context.files.values() if isinstance(each, Path))
    in_the_way += [each for each in inputs if each.resolve().is_relative_to((folder / FOLDER).resolve())]
    for path in filter(Path.exists, in_the_way):
        raise OvenproofError(
            f"Rendering would replace {shown(path)}, which is yours.",
            "Move it, or give --out another folder.",
        )
