"""The failures that users are told about. The task decorator turns them into messages."""

import difflib
import errno
import signal
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_OS_REMEDIES: dict[int | None, str] = {
    **dict.fromkeys([errno.ENOSPC, errno.EDQUOT], "Free some space there, and run this again."),
    **dict.fromkeys([errno.EEXIST, errno.ENOTDIR], "A file is where a folder is needed. Name a folder."),
    errno.EISDIR: "A folder is where a file is needed. Name a file.",
}


class OvenproofError(Exception):
    """A failure with a known cause, and what to do about it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause}\n{remedy}".strip())
        self.cause = cause
        self.remedy = remedy

    @staticmethod
    def from_os(error: OSError) -> "OvenproofError":
        return OvenproofError(
            ": ".join(str(part) for part in (error.filename, error.strerror or error) if part) + ".",
            _OS_REMEDIES.get(error.errno, "Check the path and its permissions."),
        )


class LoggedError(OvenproofError):
    """A failure of a program whose whole output is in `log`."""

    def __init__(self, cause: str, remedy: str, log: Path) -> None:
        super().__init__(cause, remedy)
        self.log = log


@dataclass(frozen=True)
class Problem:
    """One mistake in a file that a user wrote."""

    place: str
    message: str


class InputError(OvenproofError):
    """Every mistake found in a recipe, reported together."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(f"{problem.place}: {problem.message}" for problem in self.problems))


class Interrupted(BaseException):
    """A signal asked us to stop. It is no `Exception`, so only clean-up code sees it."""

    def __init__(self, number: int) -> None:
        super().__init__(signal.Signals(number).name)
        self.exit_status = 128 + number


def suggest(word: str, choices: Iterable[str]) -> str:
    """Name the choice that `word` was probably meant to be, or else all of them."""
    known = sorted(choices)
    if nearest := difflib.get_close_matches(word.lower(), known, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return f"Choose from: {', '.join(known)}." if known else "There are none."
