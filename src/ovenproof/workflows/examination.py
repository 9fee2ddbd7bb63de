"""Starting a recipe's server under the probe, and reading the verdict."""

import json
import socket
import tempfile
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ovenproof.advice.explain import explanation
from ovenproof.image.builder import BuildOptions
from ovenproof.models import download
from ovenproof.proof import probe
from ovenproof.proof.verdict import PROBE, Check, Subject, Verdict, probe_settings
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.run.launch import LOOPBACK, Invocation, Launch, launch
from ovenproof.system import process
from ovenproof.system.output import activity, say
from ovenproof.workflows.request import Request
from ovenproof.workflows.runtimes import Artifact, Runtime


@dataclass(frozen=True)
class Trial:
    launch: Launch
    artifact: Artifact
    subject: Subject
    settings: Mapping[str, Any]
    port: int


def prepare(request: Request, named: NamedRecipe, runtime: Runtime, options: BuildOptions) -> Trial:
    """The model comes first: a wrong name fails in a second, where a build may take an hour."""
    planned = launch(named, download.obtain(named.recipe.serve))
    return trial_of(named, planned, runtime.ensure(named, options), request.subject(named, runtime.name))


def trial_of(named: NamedRecipe, planned: Launch, artifact: Artifact, subject: Subject) -> Trial:
    identity = {"image": artifact.location, "image_id": artifact.image_id, "sif_sha256": artifact.sif_sha256}
    subject = subject.model_copy(update={**identity, "env": dict(planned.env)})
    # Free on the host too, whose network a runtime may be unable to shut out.
    with socket.create_server((LOOPBACK, 0)) as listener:
        port = listener.getsockname()[1]
    url = f"http://{LOOPBACK}:{port}"
    settings = probe_settings(subject, named.recipe.serve.smoke, planned.server, url, planned.model_name)
    return Trial(planned, artifact, subject, settings, port)


def run(trial: Trial, runtime: Runtime, log: Path) -> Verdict:
    subject = trial.subject
    say(f"Testing {subject.recipe} with {subject.model} under {runtime.name}")
    command = [*probe_command(trial.settings), *trial.launch.command(LOOPBACK, trial.port)]
    with runtime.isolated(trial.artifact, trial.launch, command) as invocation:
        verdict = verdict_of(invocation, subject, log)
    if not verdict.passed:
        say(explanation(log))
    return verdict


def probe_command(settings: Mapping[str, Any]) -> list[str]:
    return ["python3", "-", json.dumps(settings)]


def verdict_of(invocation: Invocation, subject: Subject, log_path: Path) -> Verdict:
    """The probe comes in on standard input. Standard output is its verdict, and standard error the log."""
    log_path.parent.mkdir(parents=True, exist_ok=True)
    start, last_lines = time.monotonic(), deque[str](maxlen=3)
    with (
        PROBE.open("rb") as source,
        tempfile.TemporaryFile() as result,
        activity("Starting the server") as show,
    ):

        def hear(line: str) -> None:
            if text := line.strip():
                last_lines.append(text)
                show(text)
            if line.startswith("ovenproof: "):
                say(text.removeprefix("ovenproof: "))

        status = process.logged(
            invocation.command,
            log_path,
            invocation.redact,
            hear,
            env=invocation.secrets,
            stdin=source,
            stdout=result,
        )
        result.seek(0)
        printed = result.read()
    with suppress(ValueError):
        return Verdict.model_validate(json.loads(printed))
    seconds = round(time.monotonic() - start, 2)
    fault = f"the container exited with status {status}: {' '.join(last_lines)}"
    checks = (Check(name="start", fault=fault, seconds=seconds),)
    return Verdict(**dict(subject), passed=False, finished=probe.now(), seconds=seconds, checks=checks)
