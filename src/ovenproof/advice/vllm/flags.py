"""`serve.args` against the parser of the recipe's vLLM."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

from pydantic import JsonValue

from ovenproof.advice.check.fixes import sets
from ovenproof.advice.findings import Finding
from ovenproof.advice.vllm import backends, names
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.engines.base.flags import REPEATED, items, words

ON_WORDS, OFF_WORDS = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_SIZE = r"-?\d+|\d+\.\d+[kmgt]|\d+[kmgtKMGT]"
NUMBERS = {
    "int": (r"[+-]?\d+(_\d+)*", "a whole number"),
    "size": (_SIZE, "a whole number, or one such as 4k"),
    "size-or-auto": (f"{_SIZE}|auto", "a whole number, one such as 4k, or auto"),
    "float": (r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|inf", "a number"),
}


def flags(case: VllmCase) -> Iterator[Finding]:
    for written, value in case.written_args.items():
        flag, _, json_key = written.removesuffix(REPEATED).partition(".")
        if {flag, flag.removeprefix("no-")} & set(case.engine.flags):
            continue
        for given in items(value) if written.endswith(REPEATED) else [value]:
            yield from _flag(case, written, flag, json_key, given)


def _flag(case: VllmCase, written: str, flag: str, json_key: str, value: JsonValue) -> Iterator[Finding]:
    known, place = case.release["flags"], f"serve.args.{written}"
    if flag not in known and flag.removeprefix("no-") in known and isinstance(value, bool):
        flag, value = flag.removeprefix("no-"), not value
    if flag not in known:
        yield _unknown(case, written, flag, value)
        return
    kind, *details = known[flag].removeprefix("deprecated ").split()
    if kind == "json":
        yield from _json_keys(case, written, flag, value, is_strict=bool(details))
    elif not json_key and (fault := _value_fault(flag, kind, details, value)):
        takes, better = fault
        message = (
            f"--{flag} {takes}, so vLLM {case.release.version} refuses `{' '.join(words({written: value}))}`."
        )
        yield Finding("vllm-flag-value", case.refusal, message, sets({place: better}), place)
        return
    yield from names.ignored(case, flag, [place])
    if known[flag].startswith("deprecated "):
        message = f"--{flag} is deprecated in vLLM {case.release.version}."
        yield Finding("vllm-flag-deprecated", "info", message, sets({place: None}), place)


def _unknown(case: VllmCase, written: str, flag: str, value: JsonValue) -> Finding:
    place, version = f"serve.args.{written}", case.release.version

    def moved(settings: dict[str, JsonValue]) -> str:
        if backends.FLAG in (flag, *settings) and backends.FLAG not in case.release["flags"]:
            return sets({place: None} | backends.choosing(case, str(value)))
        rest = written.removeprefix(flag)
        return sets({place: None} | {names.key_of(name) + rest: each for name, each in settings.items()})

    expansions = case.expansions(flag)
    if len(expansions) == 1 and not case.release.history("flags", flag):
        message = f"--{flag} abbreviates --{expansions[0]}. vLLM takes that, but launches overlook it."
        return Finding("vllm-flag-abbreviated", "warning", message, moved({expansions[0]: value}), place)
    if full := case.release["aliases"].get(flag):
        why, settings = f"-{flag} is short for --{full}", {full: value}
    else:
        why, settings = names.explain(case, flag, value, case.release["flags"])
    return Finding(
        "vllm-flag-unknown", case.refusal, f"vLLM {version} has no --{flag}: {why}.", moved(settings), place
    )


def _value_fault(flag: str, kind: str, choices: list[str], value: JsonValue) -> tuple[str, JsonValue] | None:
    """What the flag takes, if not this, and a value that it does take."""
    if kind in ("toggle", "switch"):
        if not isinstance(value, bool):
            is_on, is_off = (str(value).lower() in each for each in (ON_WORDS, OFF_WORDS))
            return "takes no value", True if is_on else False if is_off and kind == "toggle" else None
        return ("has no opposite", None) if kind == "switch" and not value else None
    if isinstance(value, bool) or value == []:
        return None if kind == "optional" and value else ("needs a value", None)
    given = [each.partition("=")[2] if each.startswith("--") else each for each in words({flag: value})]
    *_, text = given
    if isinstance(value, list) and len(value) > 1 and kind != "list":
        return "takes one value", value[0]
    if kind == "choice" and text not in (*choices, "None"):
        return f"takes one of {', '.join(choices)}", next(
            iter(get_close_matches(text.lower(), choices, 1)), None
        )
    if kind in NUMBERS and text != "None" and not re.fullmatch(NUMBERS[kind][0], text):
        return f"takes {NUMBERS[kind][1]}", None
    if flag.endswith("memory-utilization") and text != "None" and not 0 < float(text) <= 1:
        return "takes a share above 0 and up to 1", float(text) / 100 if 1 < float(text) <= 100 else None
    if flag.endswith("-parallel-size") and kind == "int" and text != "None" and int(text) < 1:
        return "takes 1 or more", None
    return None


def _json_keys(
    case: VllmCase, written: str, flag: str, value: JsonValue, *, is_strict: bool
) -> Iterator[Finding]:
    place, dotted = f"serve.args.{written}", written.partition(".")[2]
    if isinstance(value, str) and not dotted:
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if not dotted and not isinstance(value, dict):
        if not str(value).isdecimal():  # Some releases read a number as a level of compilation.
            message = f"--{flag} takes a JSON object. Write it as a YAML mapping."
            yield Finding("json-argument-mangled", case.refusal, message, sets({place: None}), place)
        return
    given = value if isinstance(value, dict) and not dotted else {re.split(r"[.+]", dotted)[0]: value}
    known = [name for name in case.release["keys"] if name.startswith(f"{flag}.")]
    kept: dict[str, JsonValue] = {}
    reasons = []
    for key, each in given.items():
        settings = {f"{flag}.{key}": each}
        if f"{flag}.{key}" not in [*known, *case.engine.flags]:
            why, settings = names.explain(case, f"{flag}.{key}", each, known)
            reasons.append(f"`{key}` in --{flag}: {why}")
        kept |= settings
    if reasons:
        whole: JsonValue = {name.partition(".")[2]: each for name, each in kept.items()}
        fixed = (
            {place: None} | {names.key_of(name): each for name, each in kept.items()}
            if dotted
            else {place: whole}
        )
        verb = "refuses" if is_strict else "silently ignores"
        yield Finding(
            "vllm-flag-unknown" if is_strict else "vllm-setting-ignored",
            case.refusal if is_strict else "warning",
            f"vLLM {case.release.version} {verb} {'; and '.join(reasons)}.",
            sets(fixed),
            place,
        )
