"""Making sure that a SIF exists: a recipe's, or that of any image in the container tool."""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from ovenproof.advice.explain import diagnosed
from ovenproof.image import identity
from ovenproof.image.builder import BuildOptions
from ovenproof.image.pins import Pins, pinned, with_references
from ovenproof.image.sif import definition, squash, stored
from ovenproof.image.sif.convert import convert
from ovenproof.image.sif.stored import Sif as Sif
from ovenproof.recipe.locked import is_usable, locked
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.render.context import render
from ovenproof.system import apptainer
from ovenproof.system.apptainer import APPTAINER
from ovenproof.system.containers import TOOLS, ContainerTool, connect, preferred
from ovenproof.system.errors import OvenproofError, suggest
from ovenproof.system.output import say, shown
from ovenproof.system.project import Outputs, Project
from ovenproof.workflows.build import Built, Failed, ensure
from ovenproof.workflows.check import gate

if TYPE_CHECKING:
    from docker.models.images import Image

BUILDERS = (*TOOLS, APPTAINER)


def existing_sif(project: Project, named: NamedRecipe) -> Sif | None:
    """The SIF of the recipe as it is now, if there is one. Nothing is built, and no Docker is asked."""
    outputs = project.outputs(named.name)
    contents = stored.ours(outputs.sif)
    if contents and is_usable(named) and _made_from(contents.labels, locked(named), Pins.read(outputs.pins)):
        return stored.describe(outputs.sif, outputs.sif_checksum)
    return None


def ensure_sif(
    project: Project,
    named: NamedRecipe,
    options: BuildOptions,
    *,
    builder: str | None = None,
    compression: str | None = None,
) -> Sif:
    """The recipe's current SIF. With no `builder` or no `compression`, one of any kind will do."""
    _check_choices(builder, compression)
    outputs = project.outputs(named.name)
    present = _reusable(project, named, options, compression)
    if present and present.image_id is None and builder in TOOLS:
        present = None  # Naming a container tool asks for the SIF of its image.
    if present and (present.image_id is None or builder == APPTAINER):
        return present
    if builder == APPTAINER:
        return _from_definition(project, named, options, compression)
    chosen = preferred(builder)
    with ExitStack() as stack:
        try:
            tool = stack.enter_context(connect(chosen))
        except OvenproofError as error:
            if present:
                return present
            if chosen:
                raise
            if apptainer.find() is None:
                remedy = f"{error.remedy} Apptainer can also build a SIF, but it is not installed."
                raise OvenproofError(error.cause, remedy) from None
            say("No container tool answers, so Apptainer builds from the definition.")
            return _from_definition(project, named, options, compression)
        if present and _tool_agrees(present, named, outputs, tool):
            return present
        squash.mksquashfs()  # Its absence should not wait for the end of a build.
        built = ensure(project, named, tool, options)
        return _converted_into(outputs, tool, built.tag, compression)


def require_unchanged(outputs: Outputs, sha256: str | None) -> None:
    """Between making a SIF and using it, the recipe's lock is free for a moment."""
    if stored.describe(outputs.sif, outputs.sif_checksum).sha256 != sha256:
        raise OvenproofError(f"Another run has replaced {shown(outputs.sif)}.", "Run this again.")


def sif_of_recipe(
    project: Project,
    named: NamedRecipe,
    options: BuildOptions,
    out: Path,
    builder: str | None,
    compression: str,
) -> Sif:
    """The recipe's image as a SIF at `out`, and no copy under images/."""
    _check_choices(builder, compression)
    stored.check_destination(out)
    with connect(builder) as tool:
        squash.mksquashfs()
        return _converted(tool, ensure(project, named, tool, options).tag, compression, out, None)


def sif_of_image(
    project: Project, reference: str, out: Path | None, builder: str | None, compression: str
) -> Sif:
    _check_choices(builder, compression)
    if not re.fullmatch(r"\w[\w./:@-]*", reference, re.ASCII) or "//" in reference or ".." in reference:
        raise OvenproofError(
            f"'{reference}' is not an image's name.",
            "Write it as `docker images` does, such as ubuntu:24.04.",
        )
    if out:
        stored.check_destination(out)
    with connect(builder) as tool:
        _image(tool, reference)
        if out:
            return _converted(tool, reference, compression, out, None)
        # Always with a tag, which keeps the folder apart from that of a recipe of the same name.
        tagged = reference if ":" in reference.rpartition("/")[2] else f"{reference}:{identity.LATEST}"
        return _converted_into(project.outputs(re.sub("[/:@]", "_", tagged)), tool, reference, compression)


def build_definitions(
    project: Project, recipes: Sequence[NamedRecipe], options: BuildOptions, *, carry_on: bool
) -> list[Built | Failed]:
    """`build --builder apptainer`. A SIF's path stands in for the tag, and its checksum for the id."""
    results: list[Built | Failed] = []
    for named in recipes:
        start = time.monotonic()
        try:
            sif = ensure_sif(project, named, options, builder=APPTAINER)
        except OvenproofError as error:
            if not carry_on:
                raise
            say(f"error: {error}")
            results.append(Failed(named.name, str(error)))
        else:
            seconds, checksum = round(time.monotonic() - start, 1), f"sha256:{sif.sha256}"
            results.append(Built(named.name, shown(sif.path), checksum, sif.size_bytes, seconds, sif.rebuilt))
    return results


def _check_choices(builder: str | None, compression: str | None) -> None:
    if builder and builder not in BUILDERS:
        raise OvenproofError(f"'{builder}' is not a builder.", suggest(builder, BUILDERS))
    if compression:
        squash.compression_options(compression)


def _reusable(
    project: Project, named: NamedRecipe, options: BuildOptions, compression: str | None
) -> Sif | None:
    present = None if options.fresh or options.no_cache else existing_sif(project, named)
    return present if present and compression in (None, present.compression) else None


def _made_from(labels: Mapping[str, str], named: NamedRecipe, pins: Pins) -> bool:
    if stored.IMAGE_ID_LABEL in labels:
        target = identity.target(named, pins)
        return target is not None and labels.get(identity.KEY_LABEL) == target.key
    recipe = pinned(named.recipe, pins)
    return recipe is not None and labels.get(stored.DEFINITION_LABEL) == definition.key(
        render(named.name, recipe)
    )


def _tool_agrees(sif: Sif, named: NamedRecipe, outputs: Outputs, tool: ContainerTool) -> bool:
    """A newer base or a rebuilt image outdates a SIF. An image that was removed does not."""
    named = locked(named)
    target = identity.target(named, identity.with_local_bases(Pins.read(outputs.pins), named.recipe, tool))
    if target is None or target.key != sif.labels[identity.KEY_LABEL]:
        return False
    image = tool.image(target.tag)
    return image is None or image.id == sif.image_id


def _image(tool: ContainerTool, reference: str) -> "Image":
    image = tool.image(reference)
    if image is None:
        raise OvenproofError(
            f"{tool.name} has no image {reference}.",
            f"`{tool.name} images` lists those it has, and `{tool.name} pull {reference}` fetches one.",
        )
    return image


def _converted_into(outputs: Outputs, tool: ContainerTool, reference: str, compression: str | None) -> Sif:
    with outputs.exclusively():
        return _converted(tool, reference, compression, outputs.sif, outputs.sif_checksum)


def _converted(
    tool: ContainerTool, reference: str, compression: str | None, path: Path, record: Path | None
) -> Sif:
    image, there = _image(tool, reference), stored.ours(path)
    if (
        there
        and there.labels.get(stored.IMAGE_ID_LABEL) == image.id
        and compression in (None, there.compression)
    ):
        return stored.describe(path, record)
    say(f"Converting {reference} to {shown(path)}")
    with diagnosed():
        convert(tool, image, compression or squash.DEFAULT_COMPRESSION, path)
    return stored.describe(path, record, rebuilt=True)


def _from_definition(
    project: Project, named: NamedRecipe, options: BuildOptions, compression: str | None
) -> Sif:
    program, outputs = apptainer.require(), project.outputs(named.name)
    named = locked(named, say)
    with outputs.exclusively():
        if present := _reusable(project, named, options, compression):
            return present  # The run that we waited for has made it.
        gate(named, concerns="build", force=options.force)
        pins = with_references(Pins() if options.fresh else Pins.read(outputs.pins), named.recipe)
        recipe = pinned(named.recipe, pins)
        assert recipe
        say(f"Building {shown(outputs.sif)} with {program.path.name}")
        context = render(named.name, recipe)
        with diagnosed(outputs.build_log):
            definition.build(
                program, recipe, context, outputs, compression or squash.DEFAULT_COMPRESSION, options
            )
        pins.write(outputs.pins)
        return stored.describe(outputs.sif, outputs.sif_checksum, rebuilt=True)
