"""What a server is started with, wherever it runs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ovenproof.engines import gpus_needed, server_of
from ovenproof.engines.description import Server, words
from ovenproof.models import model
from ovenproof.recipe.schema import Accelerator, NamedRecipe
from ovenproof.recipe.serving import Container

MODEL = PurePosixPath("/model")
CACHE = PurePosixPath("/cache")
API_KEY = "OVENPROOF_API_KEY"
LOOPBACK = "127.0.0.1"
ALL_INTERFACES = "0.0.0.0"
DEFAULT_PORT = 8000
COMPILE_CACHES = {
    "TRITON_CACHE_DIR": "triton",
    "TORCHINDUCTOR_CACHE_DIR": "inductor",
    "CUDA_CACHE_PATH": "cuda",
}


@dataclass(frozen=True)
class Launch:
    recipe: str
    server: Server
    accelerator: Accelerator
    gpus: int
    nodes: int
    model: str
    model_name: str
    """What clients call it."""
    weights: Path | None
    """The host's folder that the server sees at /model. Without one, the server downloads the model."""
    arguments: tuple[str, ...]
    """The server's command, all but its address."""
    env: Mapping[str, str]
    chosen_variables: tuple[str, ...]
    """Those that the recipe itself sets. The others in `env` are defaults."""
    container: Container

    def command(self, host: str, port: int) -> list[str]:
        return [*self.arguments, "--host", host, "--port", str(port)]


@dataclass(frozen=True)
class Invocation:
    """A launch in the words of one runtime."""

    command: Sequence[str]
    secrets: Mapping[str, str] = field(default_factory=dict)
    """Variables for the command, because its words can be read in the process list."""

    def redact(self, text: str) -> str:
        for secret in self.secrets.values():
            text = text.replace(secret, "****")
        return text


def launch(named: NamedRecipe, weights: Path | None, extra: Sequence[str] = (), *, nodes: int = 1) -> Launch:
    recipe, serve, server = named.recipe, named.recipe.serve, server_of(named.recipe)
    source = model.required(serve)
    given = (
        [str(MODEL)]
        if weights
        else server.at_revision(source, serve.revision)
        if serve.revision
        else [source]
    )
    name, flags = given[0], dict(serve.args)
    for flag in server.on_off_flags:
        if isinstance(flags.get(flag), bool):
            flags[flag] = "on" if flags[flag] else "off"
    if server.model_name_flag:
        flags = {server.model_name_flag: model.public_name(source), **flags}
        names = flags[server.model_name_flag]
        name = str(names[0] if isinstance(names, list) and names else names)

    caches = {
        variable: str(CACHE / folder) for variable, folder in {**COMPILE_CACHES, **server.caches}.items()
    }
    defaults = {**caches, **server.env, **(server.one_node_env if nodes == 1 else {})}
    defaults |= {"HF_HUB_OFFLINE": "1"} if weights else {"HF_HUB_CACHE": str(CACHE / "hub")}
    if server.start_timeout_variable:
        defaults[server.start_timeout_variable] = str(serve.smoke.start_timeout)
    gpus = 0 if recipe.accelerator.kind == "cpu" else gpus_needed(recipe)
    if gpus > 1:
        defaults["NCCL_DEBUG"] = "WARN"  # Without it, NCCL's errors do not give their cause.
    return Launch(
        recipe=named.name,
        server=server,
        accelerator=recipe.accelerator,
        gpus=gpus,
        nodes=nodes,
        model=source,
        model_name=name,
        weights=weights,
        arguments=(*server.command, *given, *words(flags), *extra),
        # What the recipe baked into the image is no default's to override.
        env={key: value for key, value in defaults.items() if key not in recipe.env} | serve.env,
        chosen_variables=tuple(recipe.env | serve.env),
        container=serve.container,
    )


def endpoint(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def api_key(server: Server) -> str:
    return os.environ.get(API_KEY) or os.environ.get(server.api_key_variable or API_KEY, "")
