"""Making sure that a recipe's image exists."""

import os
import time
from dataclasses import dataclass

from ovenproof.image import bases, builder, identity
from ovenproof.image.builder import BuildOptions
from ovenproof.image.host_settings import host_settings
from ovenproof.image.identity import LATEST, Pinned
from ovenproof.image.labels import oci_labels
from ovenproof.image.pins import Pins, with_references
from ovenproof.recipe.locked import is_usable, locked
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.system.containers import ContainerTool
from ovenproof.system.output import say, shown
from ovenproof.system.project import Project


@dataclass(frozen=True)
class Built:
    recipe: str
    tag: str
    id: str
    size_bytes: int
    seconds: float
    rebuilt: bool


@dataclass(frozen=True)
class Failed:
    recipe: str
    error: str


def existing(project: Project, named: NamedRecipe, tool: ContainerTool) -> Built | None:
    """The image of the recipe as it is now, if there is one. Nothing is resolved or written."""
    if not is_usable(named):
        return None
    named = locked(named)
    pins = identity.with_local_bases(Pins.read(project.outputs(named.name).pins), named.recipe, tool)
    return _describe(identity.target(named, pins), tool, time.monotonic(), rebuilt=False)


def resolve(project: Project, named: NamedRecipe, tool: ContainerTool, *, fresh: bool) -> Pins:
    """All that the build key needs, without a build. `ensure` takes the result as `resolved`."""
    named = locked(named)
    known = Pins() if fresh else Pins.read(project.outputs(named.name).pins)
    return _resolved(named, identity.with_local_bases(known, named.recipe, tool), tool, fresh=fresh)


def ensure(
    project: Project,
    named: NamedRecipe,
    tool: ContainerTool,
    options: BuildOptions,
    resolved: Pins | None = None,
) -> Built:
    start, outputs = time.monotonic(), project.outputs(named.name)
    as_written, named = named, locked(named, say)
    if options.fresh and named.lock_path:
        say(f"note: what {shown(named.lock_path)} pins stays as it is. `lock --fresh` moves it.")
    with outputs.exclusively():
        pins = resolved or (
            Pins()
            if options.fresh
            else identity.with_local_bases(Pins.read(outputs.pins), named.recipe, tool)
        )
        target = identity.target(named, pins)
        built = None if options.no_cache else _describe(target, tool, start, rebuilt=False)
        if built is None:
            # Not at the top, so that an unchanged recipe does not wait for the checks and diagnoses to load.
            from ovenproof.advice.explain import diagnosed
            from ovenproof.image import wheel_sharing
            from ovenproof.workflows.check import gate

            gate(as_written, concerns="build", force=options.force)
            pins = _resolved(named, pins, tool, fresh=options.fresh)
            target = identity.target(named, pins)
            assert target
            rebuilt = options.no_cache or tool.image(target.tag) is None
            if rebuilt:
                say(f"Building {target.tag} with {tool.name}")
                settings = host_settings(os.environ)
                labels = oci_labels(named.recipe, target.key, os.environ)
                with (
                    diagnosed(outputs.build_log),
                    wheel_sharing.pulled(named, pins, target, tool, options) as to_build,
                ):
                    builder.build(tool.name, to_build, outputs, settings, options, labels)
            built = _describe(target, tool, start, rebuilt=rebuilt)
            assert built, f"{tool.name} reported success, but has no {target.tag}"
        # Only now, so that a failed `--fresh` leaves the last good image current.
        pins.write(outputs.pins)
        tool.api.api.tag(built.id, identity.repository(named.name), LATEST)
    return built


def _resolved(named: NamedRecipe, pins: Pins, tool: ContainerTool, *, fresh: bool) -> Pins:
    """References first: they fail in a second, where a pull takes minutes."""
    resolved = with_references(pins, named.recipe).references
    obtained = {
        base: bases.obtain(tool, base)
        for base in named.recipe.base_images
        if fresh or bases.local_id(tool, base) is None
    }
    return Pins(bases=pins.bases | obtained, references=resolved)


def _describe(target: Pinned | None, tool: ContainerTool, start: float, *, rebuilt: bool) -> Built | None:
    image = tool.image(target.tag) if target else None
    if target is None or image is None:
        return None
    seconds = round(time.monotonic() - start, 1)
    return Built(target.name, target.tag, str(image.id), image.attrs["Size"], seconds, rebuilt)
