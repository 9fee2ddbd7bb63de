"""What the names in a recipe tell about its image."""

import re

from packaging.requirements import Requirement

from ovenproof.recipe.schema import Recipe
from ovenproof.recipe.values import is_exact, package_name

_REGISTRY = r"(?:[\w.-]+(?::\d+)?/)*"
OFFICIAL_CUDA = re.compile(rf"{_REGISTRY}vllm/vllm-openai(?![\w-])")
_OFFICIAL_ROCM = re.compile(rf"{_REGISTRY}vllm/vllm-openai-rocm(?![\w-])")
_OFFICIAL_TAG = re.compile(rf"{_REGISTRY}(?P<engine>vllm)/vllm(?:-openai[\w-]*)?:v(?P<version>\d+(?:\.\d+)+)")
_CUDA_TAG = re.compile(rf"{_REGISTRY}nvidia/cuda:(\d+\.\d+)")
_BARE = re.compile(
    rf"debootstrap:|(docker\.io/)?(library/)?(debian|ubuntu)(?![\w/-])|{_REGISTRY}nvidia/cuda:.*-(base|runtime)-"
)


def is_bare(image: str) -> bool:
    """Whether an image is known to hold no compiler."""
    return bool(_BARE.match(image))


def cuda_of(image: str) -> str | None:
    found = _CUDA_TAG.match(image)
    return found[1] if found else None


def toolkit_of(recipe: Recipe) -> str | None:
    return recipe.accelerator.version or cuda_of(recipe.base)


def kind_of(recipe: Recipe) -> str:
    """`accelerator.kind`; where that is left out, the kind that one of vLLM's own images is for."""
    if "kind" in recipe.accelerator.model_fields_set:
        return recipe.accelerator.kind
    return official_kind(recipe.base) or "cpu"


def official_kind(image: str) -> str | None:
    """Return the kind of GPU that one of vLLM's own images is for."""
    if OFFICIAL_CUDA.match(image):
        return "cuda"
    return "rocm" if _OFFICIAL_ROCM.match(image) else None


def engine_versions(recipe: Recipe) -> dict[str, str]:
    """The engine's version according to each key that installs it, the last to install first."""
    engine = recipe.engine_or_default.name
    source = recipe.sources.get(engine)
    pins = {"pip": recipe.pip, f"sources.{engine}.sdist": [source.sdist] if source and source.sdist else []}
    found = {
        key: next(each.version for each in Requirement(pin).specifier if each.operator == "==")
        for key, requirements in pins.items()
        for pin in requirements
        if package_name(pin) == engine and is_exact(pin)
    }
    replaces_base = source or engine in map(package_name, recipe.pip)
    tag = _OFFICIAL_TAG.match(recipe.base)
    if tag and tag["engine"] == engine and not replaces_base:
        found["base"] = tag["version"]
    return found
