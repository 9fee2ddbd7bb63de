"""What to tell the user when a build, a conversion or a server has failed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ovenproof.advice.diagnose import UNKNOWN, diagnose, diagnose_file
from ovenproof.system.errors import LoggedError, OvenproofError
from ovenproof.system.output import shown

MOST_FINDINGS = 2


def explanation(log: Path) -> str:
    findings = diagnose_file(log)[:MOST_FINDINGS]
    return "\n".join([*map(str, findings), f"The whole log is {shown(log)}."])


@contextmanager
def diagnosed() -> Iterator[None]:
    """Add the known causes to an error that has a program's log, or that quotes its last words."""
    try:
        yield
    except OvenproofError as error:
        if isinstance(error, LoggedError):
            findings = diagnose_file(error.log)
        else:
            findings = diagnose(io.BytesIO(error.cause.encode()), "output")
        known = [str(finding) for finding in findings if finding.id != UNKNOWN][:MOST_FINDINGS]
        raise OvenproofError(error.cause, "\n".join([*known, error.remedy])) from None
