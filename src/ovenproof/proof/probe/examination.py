"""Running the checks of a proof against a server."""

from __future__ import annotations

import subprocess
import sys
import time
from typing import Any

from ovenproof.proof.probe.canary import canary_steps
from ovenproof.proof.probe.client import Client
from ovenproof.proof.probe.inquiry import DeadEndError, FaultError, supervised
from ovenproof.proof.probe.questions import question_steps

PROOFS = {"questions": question_steps, "canary": canary_steps}
"""For each kind of proof, what makes its checks from the settings, a client and the server's log."""


def examine(
    settings: dict[str, Any],
    key: str = "",
    server: subprocess.Popen[bytes] | None = None,
    log: list[str] | None = None,
) -> dict[str, Any]:
    """Run every check, and return the verdict."""
    client, began, timeout = Client(settings, key), time.monotonic(), settings["start_timeout"]
    steps = PROOFS[settings["kind"]](settings, client, [] if log is None else log)
    checks: list[dict[str, Any]] = []
    for step in [None, *steps]:
        route, text = (step.name, step.question) if step else ("start", "")
        check: dict[str, Any] = {"name": route, "question": text, "answer": "", "fault": None}
        start = time.monotonic()
        checks.append(check)
        try:
            if step is None:
                supervised(lambda: client.wait_until_ready(timeout), timeout + 10, server)
            else:
                answer, detail = supervised(step.ask, settings["answer_timeout"], server)
                check["answer"] = answer[:2000]
                step.judge(answer, detail)
        except FaultError as fault:
            check["fault"] = str(fault).replace(key, "****") if key else str(fault)
            if route == "start" or isinstance(fault, DeadEndError):
                break
        finally:
            check["seconds"] = round(time.monotonic() - start, 2)
            if server:
                result = f"FAILED: {check['fault']}" if check["fault"] else "passed"
                print(
                    f"probe: {route} {result} {check['answer'][:200]!r}".removesuffix(" ''"), file=sys.stderr
                )
    return {
        **settings["about"],
        "passed": len(checks) > 1 and not any(check["fault"] for check in checks),
        "finished": now(),
        "seconds": round(time.monotonic() - began, 2),
        "model": settings["about"]["model"] or client.model,
        "checks": checks,
    }


def failed_start(about: dict[str, Any], fault: str, seconds: float = 0) -> dict[str, Any]:
    """Return the verdict on a server that could not be asked."""
    checks = [{"name": "start", "fault": fault, "seconds": seconds}]
    return {**about, "passed": False, "finished": now(), "seconds": seconds, "checks": checks}


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
