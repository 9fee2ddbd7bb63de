"""A line that shows a failure, with the earlier lines that say where the program was."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from ovenproof.advice.failure_rules import line_kinds
from ovenproof.advice.log_text import WORDS, Block, Line

FRAME_LINES = 6  # A frame, a statement of several lines, and the marks under that.


@dataclass(frozen=True)
class Excerpt:
    line: Line
    blocks: tuple[Block, ...] = field(repr=False)
    """The block that holds the line, and the one before."""

    @staticmethod
    def at_end(blocks: tuple[Block, ...]) -> "Excerpt":
        """Return the last line, not counting what Python prints whenever it exits."""
        blocks = tuple(block.tail() for block in blocks)
        lines = list(_lines(blocks))
        telling = (line for line in reversed(lines) if not line.has(line_kinds().harmless))
        return Excerpt(next(telling, lines[-1]), blocks)

    def frame(self) -> list[Line]:
        """Return the innermost frame of an exception's traceback, and its statement."""
        own = [line for line in self._earlier() if line.writer == self.line.writer][-FRAME_LINES:]
        starts = [index for index, line in enumerate(own) if line.has(line_kinds().frame)]
        return own[starts[-1] :][:2] if starts else []

    def last_step(self) -> list[Line]:
        """Return the last line before this one in which a server said what it was doing."""
        return [line for line in self._earlier() if line.has(line_kinds().progress)][-1:]

    def _earlier(self) -> list[Line]:
        return list(takewhile(lambda line: line.number < self.line.number, _lines(self.blocks)))


def _lines(blocks: tuple[Block, ...]) -> Iterator[Line]:
    return (line for block in blocks for line in block.lines(WORDS))
