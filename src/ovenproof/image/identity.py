"""An image's name. The tag is a hash of all that goes into it, so a matching image needs no build."""

import hashlib
import json
from dataclasses import dataclass

from ovenproof.image import bases
from ovenproof.image.pins import Pins, pinned
from ovenproof.recipe.locked import locked
from ovenproof.recipe.schema import NamedRecipe, Recipe
from ovenproof.render.context import DEFINITION, Context, render
from ovenproof.system.containers import ContainerTool

KEY_LABEL = "ovenproof.key"
KEY_LENGTH = 16
LATEST = "latest"


@dataclass(frozen=True)
class Pinned:
    """The image that a recipe stands for, whether or not it has been built."""

    name: str
    key: str
    context: Context

    @property
    def tag(self) -> str:
        return f"{repository(self.name)}:{self.key}"


def repository(name: str) -> str:
    return f"ovenproof/{name}"


def with_local_bases(pins: Pins, recipe: Recipe, tool: ContainerTool) -> Pins:
    """What the container tool holds now counts. A base that was pruned keeps the id it had."""
    present = {base: identity for base in recipe.base_images if (identity := bases.local_id(tool, base))}
    return pins.model_copy(update={"bases": pins.bases | present})


def target(named: NamedRecipe, pins: Pins) -> Pinned | None:
    """None if the recipe depends on something that has never been resolved."""
    named = locked(named)
    recipe = pinned(named.recipe, pins)
    if recipe is None or not set(recipe.base_images) <= set(pins.bases):
        return None
    context = render(named.name, recipe)
    files = {name: digest for name, digest in context.fingerprints().items() if name != DEFINITION}
    inputs = json.dumps([files, [pins.bases[base] for base in recipe.base_images]])
    return Pinned(named.name, hashlib.sha256(inputs.encode()).hexdigest()[:KEY_LENGTH], context)
