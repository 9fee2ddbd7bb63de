"""What became of a flag, a variable or a key of a JSON flag. Their spelling tells them apart."""

import json
from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from pydantic import JsonValue

from ovenproof.advice.check.fixes import sets
from ovenproof.advice.check.tables import table, within
from ovenproof.advice.findings import Finding
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.advice.vllm.releases import Section


def section_of(name: str) -> Section:
    return "variables" if name.isupper() else "keys" if "." in name else "flags"


def key_of(name: str) -> str:
    return f"serve.env.{name}" if name.isupper() else f"serve.args.{name}"


def spelled(name: str) -> str:
    return name if name.isupper() else f"--{name}"


def explain(
    case: VllmCase, name: str, value: JsonValue, known: Iterable[str]
) -> tuple[str, dict[str, JsonValue]]:
    """Why the release lacks `name`, as the end of a sentence, and the setting to use in its place, if any."""
    history = case.release.history(section_of(name), name)
    for row in table("vllm-notes")["successors"]:
        other = {row["old"]: row["new"], row["new"]: row["old"]}.get(name)
        if history and other and other in case.release[section_of(other)]:
            if "values" in row and other == row["old"]:
                continue
            value = row.get("values", {}).get(json.dumps(value), value)
            return f"it {history}, and this release has {spelled(other)}", {other: value}
    if history:
        return f"it {history}", {}
    if close := get_close_matches(name, list(known), n=1, cutoff=0.8):
        return f"the nearest name is {spelled(close[0])}", {close[0]: value}
    declared = "engine.variables" if name.isupper() else "engine.flags"
    return f"no release has it (`{declared}` declares a vendor's own)", {}


def ignored(case: VllmCase, name: str, places: list[str]) -> Iterator[Finding]:
    for row in table("vllm-notes")["ignored"]:
        if row["name"] == name and case.version and within(case.release.version, row["vllm"]):
            yield Finding(
                "vllm-setting-ignored",
                "warning",
                f"{spelled(name)} has no effect with vLLM {case.release.version}: {row['why']}.",
                sets(dict.fromkeys(places)),
                places[0],
            )
