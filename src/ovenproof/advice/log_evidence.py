"""Reading a log once, and keeping the first line that shows each sign."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

from ovenproof.advice.failure_rules import Rule, Sign, line_kinds, rules
from ovenproof.advice.log_excerpt import Excerpt
from ovenproof.advice.log_text import WORDS, Block, Line, Patterns

MOST_ERRORS = 32
_ZEROES = bytes.maketrans(b"123456789", b"000000000")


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
    errors: list[Excerpt] = field(default_factory=list)
    """The first lines that say what went wrong."""
    culprit: Line | None = None
    """The first line in which a process or a build step says that it failed itself."""
    aftermath: Excerpt | None = None
    """The first line that only says that something did."""
    stopping: Line | None = None

    @property
    def error(self) -> Excerpt | None:
        """The root error of the first process that failed. Others may have outlived earlier errors."""
        culprit = self.culprit
        if culprit and culprit.writer:
            own = [error for error in self.errors if error.line.writer == culprit.writer]
            # A server announces its failure and then gives the reason. A builder does it the other way round.
            announced = [error for error in own if error.line > culprit]
            return next(iter(announced or own or self.errors), None)
        return next(iter(self.errors), None)

    def is_bystander(self, sighting: Sighting, error: Excerpt) -> bool:
        """Say whether a proven failure is less likely to have ended the run than the root error is."""
        if sighting.rule.vague:
            return error.line < sighting.line
        # The program went on after it, and then announced that it died of something else.
        is_outlived = self.culprit is not None and sighting.line < self.culprit < error.line
        return sighting.rule.survivable and is_outlived


@dataclass
class LogEvidence:
    last: Stretch = field(default_factory=Stretch)
    excused: Stretch | None = None
    """The part before a check of the smoke test passed. It counts again if another check fails."""
    survived: dict[tuple[str, Sign], Sighting] = field(default_factory=dict)
    seen: set[str] = field(default_factory=set)
    """The patterns that matched anywhere."""
    got_going: bool = False
    """Whether the latest server or build in the log did."""
    recent: tuple[Block, ...] = ()
    """The last two blocks that are not blank."""

    def supports(self, sighting: Sighting) -> bool:
        sign = sighting.sign
        if sign.without and _any_case(sign.without) in self.seen:
            return False
        return all(_any_case(pattern) in self.seen for pattern in sign.with_)

    def unexplained_error(self) -> Excerpt | None:
        """Return the root error, unless it shows a proven failure, even one that was first seen earlier."""
        error = self.last.error
        proofs = [it for it in self.last.sightings.values() if it.proves and self.supports(it)]
        return error if error and not any(_shows(error.line, proof.sign) for proof in proofs) else None

    def may_be_cause(self, suspect: Sighting) -> bool:
        """Say whether there is a failure that the suspect could have led to."""
        failure = self.last.error or self.last.aftermath
        return not self.got_going or (failure is not None and suspect.line <= failure.line)

    def guess(self, line: Line, frame: Sequence[Line]) -> Sighting | None:
        """Return the first rule that knows this kind of error."""
        if _is_quiet(line) or _is_echo(line):
            return None
        return self._first_match(line, [(rule, sign) for rule, sign in _guesses() if _fits(sign, frame)])

    def ending(self, line: Line) -> Sighting | None:
        """Return the first rule that knows what it means when a log stops at this line."""
        return self._first_match(line, [(rule, sign) for rule in rules() for sign in rule.endings])

    def _first_match(self, line: Line, signs: list[tuple[Rule, Sign]]) -> Sighting | None:
        for rule, sign in signs:
            sighting = Sighting(rule, sign, line, proves=False)
            if _shows(line, sign) and self.supports(sighting):
                return sighting
        return None


def gather(blocks: Iterable[Block]) -> LogEvidence:
    evidence, kinds = LogEvidence(), line_kinds()
    for block in blocks:
        found = _patterns().found_in(block)
        evidence.seen |= found
        if block.has(WORDS):
            evidence.recent = (*evidence.recent[-1:], block)
        if kinds.ready in found:
            before, block = block.split(kinds.ready)
            _note_signs(evidence.last, before, found)
            proofs = {key: sighting for key, sighting in evidence.last.sightings.items() if sighting.proves}
            evidence.survived, evidence.last = proofs | evidence.survived, Stretch()
            evidence.got_going, evidence.excused = True, None
        if kinds.starting in found and block.has(kinds.starting):
            before, block = block.split(kinds.starting)
            _note(evidence, before, found)
            evidence.got_going, evidence.last.stopping = False, None
        _note(evidence, _after_verdict(evidence, block, found), found)
    return evidence


def _after_verdict(evidence: LogEvidence, block: Block, found: set[str]) -> Block:
    """Set aside what a smoke test provoked and then accepted, and return the rest of the block."""
    kinds = line_kinds()
    if kinds.failed in evidence.seen:
        evidence.last, evidence.excused = evidence.excused or evidence.last, None
    elif kinds.passed in found and block.has(kinds.passed):
        before, block = block.split(kinds.passed)
        _note(evidence, before, found)
        evidence.last, evidence.excused = Stretch(), evidence.excused or evidence.last
    return block


def _note(evidence: LogEvidence, block: Block, found: set[str]) -> None:
    alive = line_kinds().alive
    evidence.got_going = evidence.got_going or (alive in found and block.has(alive))
    _note_signs(evidence.last, block, found)
    _note_errors(evidence, block, found)


def _note_signs(stretch: Stretch, block: Block, found: set[str]) -> None:
    for pattern in found:
        for rule, sign, can_prove in _signs().get(pattern, ()):
            key = (rule.id, sign)
            known = stretch.sightings.get(key)
            if known and (known.proves or not can_prove):
                continue
            for line in block.lines(pattern):
                if _is_echo(line) or (known and _is_quiet(line)) or _is_excepted(line, sign):
                    continue
                known = Sighting(rule, sign, line, proves=can_prove and not _is_quiet(line))
                stretch.sightings[key] = known
                if known.proves or not can_prove:
                    break


def _note_errors(evidence: LogEvidence, block: Block, found: set[str]) -> None:
    stretch, kinds = evidence.last, line_kinds()

    def loud(pattern: str) -> Iterator[Line]:
        for line in block.lines(pattern) if pattern in found else ():
            if stretch.stopping and line > stretch.stopping:
                return
            if not (_is_quiet(line) or _is_echo(line) or line.has(kinds.harmless)):
                yield line

    if evidence.got_going and kinds.stopping in found:
        stretch.stopping = stretch.stopping or next(block.lines(kinds.stopping), None)
    errors = (line for line in loud(kinds.error) if not line.has(kinds.aftermath))
    for line in islice(errors, MOST_ERRORS - len(stretch.errors)):
        stretch.errors.append(Excerpt(line, evidence.recent))
    stretch.culprit = stretch.culprit or next(loud(kinds.culprit), None)
    if not stretch.aftermath:
        patterns = [kinds.aftermath] if evidence.got_going else [kinds.aftermath, kinds.alarm]
        firsts = [next(loud(pattern), None) for pattern in patterns]
        if first := min(filter(None, firsts), default=None):
            stretch.aftermath = Excerpt(first, evidence.recent)


def _shows(line: Line, sign: Sign) -> bool:
    return line.has(_any_case(sign.match)) and not _is_excepted(line, sign)


def _is_excepted(line: Line, sign: Sign) -> bool:
    return sign.unless is not None and line.has(_any_case(sign.unless))


def _fits(sign: Sign, frame: Sequence[Line]) -> bool:
    return sign.raised_in is None or any(line.has(sign.raised_in) for line in frame)


def _is_echo(line: Line) -> bool:
    return _has_echo(line.text.translate(_ZEROES))


def _is_quiet(line: Line) -> bool:
    return _has_quiet_level(line.text.translate(_ZEROES))


# A log can repeat one line a million times, with other numbers in it.
@lru_cache(maxsize=8)
def _has_echo(text: bytes) -> bool:
    return Line(0, text).has(line_kinds().echo)


@lru_cache(maxsize=8)
def _has_quiet_level(text: bytes) -> bool:
    line = Line(0, text)
    quiet = line.find(line_kinds().quiet)
    if quiet is None:
        return False
    loud = line.find(line_kinds().loud)
    return loud is None or quiet < loud


def _any_case(pattern: str) -> str:
    return f"(?i){pattern}"


@cache
def _guesses() -> list[tuple[Rule, Sign]]:
    """Return hints, then guesses. Where an error was raised says more than its words do."""
    hints = [(rule, sign) for rule in rules() for sign in rule.hints]
    guesses = [(rule, sign) for rule in rules() for sign in rule.guesses]
    return hints + sorted(guesses, key=lambda guess: (guess[0].catch_all, guess[1].raised_in is None))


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
    signs = [sign for rule in rules() for sign in (*rule.signs, *rule.hints, *rule.guesses, *rule.endings)]
    context = [_any_case(pattern) for sign in signs for pattern in (*sign.with_, sign.without) if pattern]
    kinds = line_kinds().model_dump(exclude={"frame", "progress", "echo", "quiet", "loud", "harmless"})
    return Patterns([*_signs(), *context, *kinds.values()])
