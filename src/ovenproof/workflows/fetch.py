"""Downloading the weights that a recipe names."""

from pathlib import Path

from ovenproof.models.reference import HubModel
from ovenproof.recipe.resolved import Resolved
from ovenproof.run import placement
from ovenproof.run.mounts import Mount, mounts_of
from ovenproof.system.output import say


def fetch(resolved: Resolved, destination: Path | None) -> dict[Mount, Path]:
    """Fetch the model, its draft and its adapters. Only the model goes into `destination`."""
    model, *others = (mount for mount in mounts_of(resolved.recipe) if mount.needs)
    paths = {model: placement.fetch(model, destination)}
    for mount in others:
        paths[mount] = placement.fetch(mount)
        if isinstance(mount.origin, HubModel):
            say(f"{mount.key} is in {paths[mount]}")
    return paths
