"""Reading a log once, and keeping the first line that shows each sign."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import BinaryIO

from ovenproof.advice.failure_rules import Rule, Sign, line_kinds, rules
from ovenproof.advice.log_text import Block, Line, Patterns, blocks


@dataclass(frozen=True)
class Sighting:
    rule: Rule
    sign: Sign
    line: Line
    proves: bool


@dataclass
class Stretch:
    """The part of a log before a server was ready or a build ended, or the part after."""

    sightings: dict[tuple[str, Sign], Sighting] = field(default_factory=dict)
    error: Line | None = None
    """The first line that says what went wrong."""
    aftermath: Line | None = None
    """The first line that only says that something did."""
    stopping: Line | None = None


@dataclass
class LogEvidence:
    last: Stretch = field(default_factory=Stretch)
    survived: dict[tuple[str, Sign], Sighting] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    """The patterns that matched anywhere."""

    @property
    def got_going(self) -> bool:
        return bool({line_kinds().ready, line_kinds().alive} & self.seen)

    def supports(self, sighting: Sighting) -> bool:
        return all(_any_case(pattern) in self.seen for pattern in sighting.sign.with_)


def gather(log: BinaryIO) -> LogEvidence:
    evidence, ready = LogEvidence(), line_kinds().ready
    for block in blocks(log):
        found = _patterns().found_in(block)
        evidence.seen |= found
        if ready in found:
            before, block = block.split(ready)
            _note_signs(evidence.last, before, found)
            proofs = {key: each for key, each in evidence.last.sightings.items() if each.proves}
            evidence.survived, evidence.last = proofs | evidence.survived, Stretch()
        _note_signs(evidence.last, block, found)
        _note_errors(evidence.last, block, found, evidence.got_going)
    return evidence


def _note_signs(stretch: Stretch, block: Block, found: set[str]) -> None:
    for pattern in found:
        for rule, sign, can_prove in _signs().get(pattern, ()):
            key = (rule.id, sign)
            known = stretch.sightings.get(key)
            if known and (known.proves or not can_prove):
                continue
            for line in block.lines(pattern):
                if line.has(line_kinds().echo) or (sign.unless and line.has(_any_case(sign.unless))):
                    continue
                sighting = Sighting(rule, sign, line, proves=can_prove and not _is_quiet(line))
                stretch.sightings.setdefault(key, sighting)
                if sighting.proves:
                    stretch.sightings[key] = sighting
                if sighting.proves or not can_prove:
                    break


def _note_errors(stretch: Stretch, block: Block, found: set[str], got_going: bool) -> None:
    kinds = line_kinds()

    def loud(pattern: str) -> Iterator[Line]:
        for line in block.lines(pattern) if pattern in found else ():
            if stretch.stopping and line > stretch.stopping:
                return
            if not (_is_quiet(line) or line.has(kinds.echo) or line.has(kinds.harmless)):
                yield line

    if got_going and kinds.stopping in found:
        stretch.stopping = stretch.stopping or next(block.lines(kinds.stopping), None)
    stretch.error = stretch.error or next(
        (it for it in loud(kinds.error) if not it.has(kinds.aftermath)), None
    )
    stretch.aftermath = stretch.aftermath or next(loud(kinds.aftermath), None)
    if not got_going:
        stretch.aftermath = min(
            filter(None, [stretch.aftermath, next(loud(kinds.alarm), None)]), default=None
        )


def _is_quiet(line: Line) -> bool:
    quiet = line.find(line_kinds().quiet)
    if quiet is None:
        return False
    loud = line.find(line_kinds().loud)
    return loud is None or quiet < loud


def _any_case(pattern: str) -> str:
    return f"(?i){pattern}"


@cache
def _signs() -> dict[str, list[tuple[Rule, Sign, bool]]]:
    """For each pattern, the signs that use it, and whether they can be proof."""
    signs: dict[str, list[tuple[Rule, Sign, bool]]] = {}
    for rule in rules():
        for sign in (*rule.signs, *rule.hints):
            signs.setdefault(_any_case(sign.match), []).append((rule, sign, sign in rule.signs))
    return signs


@cache
def _patterns() -> Patterns:
    context = [each for rule in rules() for sign in (*rule.signs, *rule.hints) for each in sign.with_]
    return Patterns([*_signs(), *map(_any_case, context), *line_kinds().model_dump().values()])
