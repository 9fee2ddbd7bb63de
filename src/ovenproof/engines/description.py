"""What ovenproof needs to know about a model server."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from pydantic import JsonValue

Arguments = Mapping[str, JsonValue]


@dataclass(frozen=True)
class CanarySupport:
    """How a server is launched with a canary, and what it can tell of itself."""

    model_flags: tuple[str, ...] = ()
    """The beginnings of the flags that suit the real model alone, or that round on purpose."""
    expert_flags: tuple[str, ...] = ()
    """The same for flags that it refuses for a model without experts."""
    arguments: Arguments = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    gives_logprobs: bool = False
    named_backend: Callable[[Arguments, Mapping[str, str]], str | None] = lambda _arguments, _env: None
    """The attention backend that flags and variables ask for."""
    logged_names: Mapping[str, str] = field(default_factory=dict)
    """What its log may call a backend, where that is another name."""
    backend_lines: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each kind of layer, patterns that find its backend in the log. The first that matches counts."""


@dataclass(frozen=True)
class Server:
    distribution: str
    """The Python package whose version is `engine.version`."""
    command: tuple[str, ...]
    """The words before the model."""
    health_route: str
    at_revision: Callable[[str, str], list[str]]
    """How it is told a Hub id and a revision."""
    api_key_variable: str | None = None
    """Without one, it has no authentication."""
    model_name_flag: str | None = None
    """The flag that names the model to clients, who should not see the path it is mounted at."""
    on_off_flags: tuple[str, ...] = ()
    """Flags that take the words `on` and `off`, which YAML reads as true and false."""
    start_timeout_variable: str | None = None
    """Where it has a limit of its own, which would end it before serve.smoke.start_timeout."""
    env: Mapping[str, str] = field(default_factory=dict)
    caches: Mapping[str, str] = field(default_factory=dict)
    """The variables that place its caches, each with a folder's name."""
    one_node_env: Mapping[str, str] = field(default_factory=dict)
    """Keeps its processes' own traffic on loopback, which in a smoke test is the only interface."""
    kernel_libraries: tuple[str, ...] = ()
    """Patterns for the files that hold its CUDA kernels. A CUDA image needs a match for each."""
    other_libraries: tuple[str, ...] = ()
    """Patterns for further compiled files that it loads, if they are there."""
    library_modules: tuple[str, ...] = ()
    """Packages that fail to import when libraries of theirs are missing. Not every release has them."""
    canary: CanarySupport = field(default_factory=CanarySupport)
    load_client: tuple[str, ...] = ()
    """The command in its image that load-tests a server."""
    gpus_needed: Callable[[Arguments], int] = lambda _: 1
    across_nodes: Callable[[str | None], str] | None = None
    """For a version, shell that runs "$@" at $ADDRESS as node $RANK of $NODES, meeting at $HEAD:$MEET."""


def words(arguments: Arguments) -> list[str]:
    """Spell `serve.args` as a command line."""
    return [word for flag, value in arguments.items() for word in _flag_words(flag, value)]


def _flag_words(flag: str, value: JsonValue) -> list[str]:
    if value is True:
        return [f"--{flag}"]
    if value is False:
        return [f"--{flag.removeprefix('no-')}" if flag.startswith("no-") else f"--no-{flag}"]
    items = value if isinstance(value, list) else [value]
    texts = [each if isinstance(each, str) else json.dumps(each, separators=(",", ":")) for each in items]
    # On its own, a value that starts with a dash would be read as the next flag.
    if len(texts) == 1 and texts[0].startswith("-"):
        return [f"--{flag}={texts[0]}"]
    return [f"--{flag}", *texts]
