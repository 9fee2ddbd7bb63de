"""Timing a command, and a row of the table."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
INVOKE, OVENPROOF = (Path(sys.executable).with_name(name) for name in ("invoke", "ovenproof"))
PATH = f"{os.environ['PATH']}:{ROOT}/.tools/apptainer/bin"  # Where `scripts/setup --for-tests` puts it.
ENVIRONMENT = {**os.environ, "PATH": PATH, "DOCKER_BUILDKIT": "1", "PYTHONDONTWRITEBYTECODE": ""}
HOST_NETWORK = [word for word in sys.argv if word == "--host-network"]


class Row(NamedTuple):
    work: str
    ours: float
    baseline: str = ""
    theirs: float | None = None
    unit: str = "s"

    def __str__(self) -> str:
        digits = 0 if self.ours > 100 or self.unit != "s" else 2 if self.ours < 10 else 1
        ours, theirs = (f"{each or 0:.{digits}f} {self.unit}" for each in (self.ours, self.theirs))
        compared = [theirs, f"{self.ours / self.theirs:.2f}"] if self.theirs else ["", ""]
        return f"| {' | '.join([self.work, ours, self.baseline, *compared])} |"


class Timed(NamedTuple):
    seconds: float
    output: str


def run(*command: object, cwd: Path = ROOT) -> Timed:
    start = time.monotonic()
    result = subprocess.run(
        [*map(str, command)], cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    if result.returncode:
        sys.exit(f"{command} failed:\n{result.stderr[-3000:]}")
    return Timed(time.monotonic() - start, result.stdout)


def median(*command: object, cwd: Path = ROOT) -> float:
    return statistics.median(run(*command, cwd=cwd).seconds for _ in range(7))


def apptainer_build(image: str, sif: Path, *options: str) -> float:
    return run(
        "apptainer", "build", "--force", "--disable-cache", *options, sif, f"docker-daemon:{image}"
    ).seconds
