"""What the canary needs to know about an engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ovenproof.engines.base.flags import Arguments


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
