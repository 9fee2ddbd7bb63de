"""From a log to its causes, the likeliest first."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ovenproof.advice.failure_rules import UNKNOWN
from ovenproof.advice.findings import Finding, Severity
from ovenproof.advice.log_evidence import LogEvidence, Sighting, gather
from ovenproof.advice.log_excerpt import Excerpt
from ovenproof.advice.log_text import Line, blocks
from ovenproof.system.output import shown

GUESS = "This is a guess from the kind of error. "
FIRST_ERROR = (
    "The cause is unknown. This is the first error of the part that failed.",
    "Read the log around that line; later errors usually follow from it.",
)
NO_REASON = (
    "The cause is unknown. The log shows this failure, and no error that explains it.",
    "Read the log before that line. A process that ends without a word was often killed for lack of memory.",
)
STOPS = (
    "The log stops here, and shows no server that became ready and no build that ended.",
    "If it still runs, it is slow or stuck at this step. If not, it was killed, often for lack of memory, "
    "or the log is incomplete: errors go to standard error, so save it with 2>&1.",
)


def diagnose_file(path: Path) -> list[Finding]:
    """Return the causes of failure in a build, conversion or server log. A healthy one has none."""
    with path.open("rb") as log:
        return diagnose(log, shown(path))


def diagnose(log: BinaryIO, name: str) -> list[Finding]:
    """Return proven causes, then suspects, then the bare failure, then what the run outlived."""
    evidence = gather(blocks(log, name))
    last = evidence.last
    sightings = _best(filter(evidence.supports, last.sightings.values()))
    proven = _proven(sightings)
    findings = [_finding(sighting, "error", name) for sighting in proven]

    error = evidence.unexplained_error()
    if error and all(last.is_bystander(sighting, error) for sighting in proven):
        findings.insert(0, _guessed(evidence, [*error.frame(), error.line], "error", name, FIRST_ERROR))

    if all(sighting.rule.vague for sighting in proven):
        suspects = [it for it in _roots(sightings) if it not in proven and evidence.may_be_cause(it)]
        doubts = [_finding(suspect, "warning", name, "This may be harmless. ") for suspect in suspects]
        if findings or any(UNKNOWN in suspect.rule.explains for suspect in suspects):
            findings += doubts
        elif ending := _ending(evidence):
            findings = [_finding(ending, "warning", name), *doubts]
        else:
            findings = doubts + _bare_failure(evidence, {suspect.line for suspect in suspects}, name)

    findings += [
        _finding(sighting, "warning", name, "The run went on after this. ")
        for sighting in _roots(_best(filter(evidence.supports, evidence.survived.values())))
        if not (sighting.rule.survivable or sighting.rule.vague)
    ]
    first_of_each: dict[str, Finding] = {}
    for finding in findings:
        first_of_each.setdefault(finding.id, finding)
    return list(first_of_each.values())


def _best(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Keep one for each rule, in order of likelihood: a failure's first line is nearest to its root."""
    best: dict[str, Sighting] = {}
    for sighting in sorted(sightings, key=lambda it: (not it.proves, it.line, it.rule.id)):
        best.setdefault(sighting.rule.id, sighting)
    precise = {sighting.line for sighting in best.values() if not sighting.rule.vague}
    kept = [it for it in best.values() if not (it.rule.vague and it.line in precise)]
    return sorted(kept, key=lambda it: (it.rule.vague, it.line))


def _proven(sightings: list[Sighting]) -> list[Sighting]:
    proven_ids = {sighting.rule.id for sighting in sightings if sighting.proves}
    # A mere warning is the cause when it accounts for a proven failure, as NCCL's about /dev/shm does.
    return _roots([it for it in sightings if it.proves or proven_ids & set(it.rule.explains)])


def _roots(sightings: list[Sighting]) -> list[Sighting]:
    explained = {other for sighting in sightings for other in sighting.rule.explains}
    return [sighting for sighting in sightings if sighting.rule.id not in explained]


def _ending(evidence: LogEvidence) -> Sighting | None:
    return None if evidence.got_going else evidence.ending(Excerpt.at_end(evidence.recent).line)


def _bare_failure(evidence: LogEvidence, quoted: set[Line], name: str) -> list[Finding]:
    """Return what shows that a run failed, for a log that gives no cause."""
    aftermath = evidence.last.aftermath
    if aftermath and aftermath.line not in quoted:
        lead = [] if evidence.got_going else aftermath.last_step()
        return [_guessed(evidence, [*lead, aftermath.line], "error", name, NO_REASON)]
    end = Excerpt.at_end(evidence.recent)
    if evidence.got_going or end.line in quoted:
        return []
    return [_guessed(evidence, [*end.frame(), end.line], "warning", name, STOPS)]


def _guessed(
    evidence: LogEvidence, lines: list[Line], severity: Severity, name: str, otherwise: tuple[str, str]
) -> Finding:
    """Return the finding for the last of some lines, which no sign matched: its kind, or else `unknown`."""
    guess = evidence.guess(lines[-1], lines[:-1])
    cause, fix = (GUESS + guess.rule.cause, _fix(guess)) if guess else otherwise
    message = "\n> ".join([cause, *(line.quote() for line in lines)])
    return Finding(guess.rule.id if guess else UNKNOWN, severity, message, fix, f"{name}:{lines[-1].number}")


def _finding(sighting: Sighting, severity: Severity, name: str, caveat: str = "") -> Finding:
    message = f"{caveat}{sighting.rule.cause}\n> {sighting.line.quote()}"
    return Finding(sighting.rule.id, severity, message, _fix(sighting), f"{name}:{sighting.line.number}")


def _fix(sighting: Sighting) -> str:
    sentences = []
    for pattern, sentence in sighting.rule.tailored.items():
        if match := re.search(pattern, sighting.line.quote()):
            sentences.append(match.expand(sentence))
    return " ".join([*sentences, sighting.rule.advice])
