"""A fix is words to add to the command that gave the finding."""

import json
import re
import shlex
from collections.abc import Mapping

from pydantic import JsonValue


class OtherHardware(str):
    """A fix that names other hardware. Only `check` itself takes its flags."""


def sets(changes: Mapping[str, JsonValue]) -> str:
    """None removes a key."""
    return " ".join(f"--set {shlex.quote(f'{key}={_yaml(value)}')}" for key, value in changes.items())


def replaced_list(key: str, items: list[JsonValue]) -> str:
    """For a list that --set would append to."""
    return " ".join([sets({key: None}), *([sets({key: items})] if items else [])])


def _yaml(value: JsonValue) -> str:
    if isinstance(value, str) and re.fullmatch(r"(?!(null|true|false)$)[\w/][\w./+-]*", value):
        return value
    return json.dumps(value)
