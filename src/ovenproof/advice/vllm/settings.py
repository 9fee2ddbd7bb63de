"""The keys inside JSON flags, which a recipe can write as a mapping, as JSON text, or with dots."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pydantic import JsonValue

from ovenproof.advice.vllm.case import VllmCase
from ovenproof.advice.vllm.mappings import parsed, with_key


@dataclass(frozen=True)
class Setting:
    """A flag's value, or one key's value inside it."""

    name: str
    """Such as dtype, or speculative-config.method."""
    value: JsonValue
    written: str
    """The key in `serve.args` that holds it."""
    whole: JsonValue
    path: tuple[str, ...]
    """The keys that lead to it in `whole`."""

    @property
    def place(self) -> str:
        return f"serve.args.{self.written}"

    def changed_to(self, value: JsonValue) -> dict[str, JsonValue]:
        """Return the change that gives it another value, or removes it, and keeps the keys beside it."""
        return {self.place: with_key(self.whole, self.path, value)}


def settings(case: VllmCase) -> Iterator[Setting]:
    """Yield every flag under its main name, and every key inside one."""
    for written, value in case.written_args.items():
        flag, dot, keys = written.partition(".")
        name, whole = case.release["aliases"].get(flag, flag) + dot + keys, parsed(value)
        if flag not in case.engine.flags:
            for path, inner in _walk(whole, ()):
                yield Setting(".".join([name, *path]), inner, written, whole, path)


def giving(case: VllmCase, values: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """Return the changes that set flags, keys and variables.

    A key joins its flag's mapping if the recipe has one, because vLLM lets dotted keys replace that mapping.
    """
    changes: dict[str, JsonValue] = {}
    for name, value in values.items():
        flag, *path = name.split(".")
        whole = changes.get(f"serve.args.{flag}") or parsed(case.written_args.get(flag))
        if path and isinstance(whole, dict):
            changes[f"serve.args.{flag}"] = with_key(whole, path, value)
        else:
            changes[f"serve.env.{name}" if is_variable(name) else f"serve.args.{name}"] = value
    return changes


def is_variable(name: str) -> bool:
    return name.isupper() and "_" in name


def _walk(value: JsonValue, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], JsonValue]]:
    yield path, value
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _walk(inner, (*path, key))
