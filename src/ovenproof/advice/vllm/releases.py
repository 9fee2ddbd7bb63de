"""What each release of vLLM accepts."""

from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from packaging.version import Version

from ovenproof.advice.check.tables import table

Section = Literal["flags", "aliases", "keys", "variables", "backends", "quantizations"]


@dataclass(frozen=True)
class Release:
    version: str

    def __getitem__(self, section: Section) -> dict[str, str]:
        return _replayed(self.version, section)

    def history(self, section: Section, name: str) -> str | None:
        """When a name that this release lacks went or will come, as the end of a sentence."""
        changes = [(row["release"], row[section][name]) for row in _rows() if name in row.get(section, {})]
        past = [version for version, _ in changes if Version(version) <= Version(self.version)]
        if past:
            return f"was removed in {past[-1]}"
        return f"arrives in {changes[0][0]}" if changes else None


def versions() -> list[str]:
    return [row["release"] for row in _rows()]


def nearest(version: str | None) -> Release:
    """The release itself, the one that a pre-release leads to, or else the last before it."""
    known = versions()
    if version is None:
        return Release(known[-1])
    wanted = Version(Version(version).base_version)
    return Release(max((each for each in known if Version(each) <= wanted), key=Version, default=known[0]))


def _rows() -> list[Any]:
    rows: list[Any] = table("vllm-releases")
    return rows


@cache
def _replayed(version: str, section: Section) -> dict[str, str]:
    rows = _rows()[: versions().index(version) + 1]
    merged = {name: detail for row in rows for name, detail in row.get(section, {}).items()}
    return {name: detail for name, detail in merged.items() if detail is not None}
