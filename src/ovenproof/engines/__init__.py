"""The model servers. Each module here is one engine, and its name is what `engine.name` takes."""

from importlib import import_module

from ovenproof.engines.base.flags import Arguments
from ovenproof.engines.base.server import Server
from ovenproof.recipe import flags_file
from ovenproof.recipe.schema import Recipe


def server_of(recipe: Recipe) -> Server:
    engine = recipe.engine_or_default
    server: Server = import_module(f"{__name__}.{engine.name}").SERVER(engine)
    return server


def flags_in_file(recipe: Recipe) -> Arguments:
    """Return the flags in the file that `serve.args.config` names, as far as they can be read here."""
    path = flags_file.on_this_host(recipe)
    return flags_file.read(path) if path and server_of(recipe).reads_flags_file else {}


def all_flags(recipe: Recipe) -> Arguments:
    return {**flags_in_file(recipe), **recipe.serve.args}


def gpus_needed(recipe: Recipe) -> int:
    if recipe.accelerator.kind == "cpu":
        return 0
    return recipe.serve.gpus or server_of(recipe).gpus_needed(all_flags(recipe))
