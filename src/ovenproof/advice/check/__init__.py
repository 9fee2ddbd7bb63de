"""Will a recipe build, start and fit? Each module judges one side of a `Case`, and touches nothing else."""

from collections.abc import Callable, Iterable
from typing import Literal

from ovenproof.advice.check import (
    backends,
    combinations,
    flags,
    hardware,
    memory,
    origins,
    parallelism,
    secrets,
    traps,
    variables,
    versions,
)
from ovenproof.advice.check.case import Case
from ovenproof.advice.findings import Finding

Step = Literal["build", "launch"]
Check = Callable[[Case], Iterable[Finding]]

# What the target must offer, whatever the engine's flags say.
FIT: tuple[Check, ...] = (
    hardware.cards,
    hardware.driver,
    hardware.quantization,
    parallelism.gpu_count,
    memory.fit,
)
CHECKS: dict[Step, tuple[Check, ...]] = {
    "build": (
        versions.agreement,
        hardware.toolkit,
        origins.nightlies,
        origins.unpinned,
        traps.tritons,
        traps.compiler,
        secrets.in_image,
    ),
    "launch": (
        versions.in_table,
        flags.flags,
        variables.variables,
        backends.name,
        backends.installed,
        combinations.combinations,
        parallelism.shape,
        memory.context,
        *FIT,
        traps.compiler,
        traps.vocabulary,
        secrets.in_launch,
    ),
}


def judge(case: Case, *steps: Step) -> list[Finding]:
    """The findings that concern `steps`, errors first."""
    checks = dict.fromkeys(check for step in steps for check in CHECKS[step])
    findings = [finding for check in checks for finding in check(case)]
    return sorted(findings, key=lambda each: ("error", "warning", "info").index(each.severity))
