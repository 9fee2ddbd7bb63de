"""Which model is meant, and where it is on this machine. Nothing here uses the network."""

import os
import re
from pathlib import Path

from ovenproof.recipe.schema import NamedRecipe
from ovenproof.recipe.serving import Serve
from ovenproof.recipe.validate import is_folder
from ovenproof.system.errors import OvenproofError

HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def with_model(named: NamedRecipe, model: str | None) -> NamedRecipe:
    """Apply --model. The recipe's revision belongs to the recipe's model, and goes with it."""
    if model is None:
        return named
    return named.model_copy(
        update={"recipe": named.recipe.model_copy(update={"serve": choose(named.recipe.serve, model)})}
    )


def choose(serve: Serve, model: str) -> Serve:
    if is_folder(model) or Path(model).is_dir():
        update = {"model": os.path.abspath(os.path.expanduser(model)), "revision": None}  # noqa: PTH100, PTH111
    else:
        hub_id, _, revision = model.partition("@")
        update = {
            "model": hub_id,
            "revision": revision or (serve.revision if hub_id == serve.model else None),
        }
    return serve.model_copy(update=update)


def required(serve: Serve) -> str:
    if serve.model is None:
        raise OvenproofError("No model was named.", "Give --model, or write serve.model in the recipe.")
    if not is_folder(serve.model) and not HUB_ID.fullmatch(serve.model):
        raise OvenproofError(
            f"'{serve.model}' is neither a folder nor a Hugging Face id.",
            "Write an id as OWNER/NAME, and a folder with `/` or `./` before it.",
        )
    return serve.model


def public_name(model: str) -> str:
    """What clients call the model: its Hub id, also for a cached snapshot, or else its folder's name."""
    if not is_folder(model):
        return model
    if repository := cache_repository(Path(model)):
        return repository.name.removeprefix("models--").replace("--", "/")
    return Path(model).name


def short_name(model: str) -> str:
    """By this, a folder named gpt-oss-120b is taken for openai/gpt-oss-120b."""
    return public_name(model).rpartition("/")[2].lower()


def is_same(one: str, other: str) -> bool:
    """Of two public names. A folder's has no owner, and matches any."""
    names = [one.lower(), other.lower()]
    has_owners = all("/" in each for each in names)
    return len({each if has_owners else each.rpartition("/")[2] for each in names}) == 1


def hub_cache() -> Path:
    """As huggingface_hub decides it. Importing that library would double the start-up of `check`."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = os.environ.get("HF_HUB_CACHE") or os.environ.get("HUGGINGFACE_HUB_CACHE") or Path(home, "hub")
    return Path(os.path.expandvars(cache)).expanduser().resolve()


def cache_repository(folder: Path) -> Path | None:
    """The cache's folder for a model, if `folder` is one of its snapshots."""
    is_snapshot = folder.parent.name == "snapshots" and folder.parents[1].name.startswith("models--")
    return folder.parents[1] if is_snapshot else None


def local_folder(serve: Serve) -> Path | None:
    """The model's own folder or its snapshot in the cache, which may still be incomplete."""
    if serve.model is None:
        return None
    folder = Path(serve.model)
    if not is_folder(serve.model):
        repository, revision = (
            hub_cache() / f"models--{serve.model.replace('/', '--')}",
            serve.revision or "main",
        )
        reference = repository / "refs" / revision
        folder = (
            repository / "snapshots" / (reference.read_text().strip() if reference.is_file() else revision)
        )
    return folder if folder.is_dir() else None
