"""Reading and changing the value of a JSON flag."""

import json
from collections.abc import Sequence
from contextlib import suppress

from pydantic import JsonValue


def parsed(value: JsonValue) -> JsonValue:
    """Return the mapping that a text spells, or else the value itself."""
    if isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(mapping := json.loads(value), dict):
                return mapping
    return value


def with_key(whole: JsonValue, path: Sequence[str], value: JsonValue) -> JsonValue:
    """Return a copy of `whole` with `value` at `path`. None removes the key."""
    if not path:
        return value
    mapping = dict(whole) if isinstance(whole, dict) else {}
    mapping[path[0]] = with_key(mapping.get(path[0]), path[1:], value)
    if mapping[path[0]] is None:
        del mapping[path[0]]
    return mapping or None


def as_mapping(value: JsonValue) -> dict[str, JsonValue]:
    """Return the mapping that a value is or spells, or else an empty one."""
    mapping = parsed(value)
    return mapping if isinstance(mapping, dict) else {}
