"""What to tell the user when a build, a conversion or a server has failed."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ovenproof.advice.diagnose import UNKNOWN, diagnose, diagnose_file
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import shown

MOST_FINDINGS = 2


def explanation(log: Path) -> str:
    findings = diagnose_file(log)[:MOST_FINDINGS]
    return "\n".join([*map(str, findings), f"The whole log is {shown(log)}."])


@contextmanager
def diagnosed(log: Path | None = None) -> Iterator[None]:
    """Add the known causes to an error, which itself quotes a program's last words."""
    try:
        yield
    except OvenproofError as error:
        has_log = log is not None and shown(log) in error.remedy
        findings = (
            diagnose_file(log) if log and has_log else diagnose(io.BytesIO(error.cause.encode()), "output")
        )
        known = [str(each) for each in findings if each.id != UNKNOWN][:MOST_FINDINGS]
        raise OvenproofError(error.cause, "\n".join([*known, error.remedy])) from None
