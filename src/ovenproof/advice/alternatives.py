"""The fix for an error that no setting cures: another recipe, or else other hardware."""

from collections.abc import Iterable
from dataclasses import replace

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.fixes import OtherHardware
from ovenproof.advice.check.tables import table
from ovenproof.advice.check.target import Target, known_gpus
from ovenproof.advice.findings import Finding
from ovenproof.advice.judge import HARDWARE, advisor_of, run
from ovenproof.recipe import images
from ovenproof.recipe.resolved import Resolved

CURED_ELSEWHERE = (
    "driver-too-old",
    "gpu-not-visible",
    "gpu-vendor-mismatch",
    "no-kernel-for-gpu",
    "quantization-gpu-capability",
    "stack-too-old-for-model",
)


def fix(case: Case, finding: Finding, recipes: Iterable[Resolved]) -> str:
    kind = "cpu" if case.target.count == 0 else case.target.gpu.kind if case.target.gpu else case.kind
    same_server = (each for each in recipes if each.recipe.engine_or_default.name == case.engine.name)
    others = [each for each in same_server if each.recipe.accelerator.kind == kind]
    for other in sorted(others, key=lambda each: _distance(case, each)):
        accelerator = other.recipe.accelerator
        # One that says nothing of its hardware would pass for lack of facts.
        is_described = kind == "cpu" or (accelerator.version and accelerator.archs)
        if is_described and _suits(replace(case, recipe=other.recipe)):
            return f"--recipe {other.name}"
    if finding.id == "driver-too-old":
        major = (images.toolkit_of(case.recipe) or "").split(".")[0]
        return OtherHardware(f"--driver {table('toolkits')['floors'][major]['driver']}")
    cases = {gpu.name: replace(case, target=Target(gpu)) for gpu in known_gpus()}
    names = [name for name, each in cases.items() if _suits(each)]
    roomy = [name for name in names if _has_room(cases[name])]
    return OtherHardware(f"--gpu {(roomy or names)[0]}") if names else ""


def _distance(case: Case, other: Resolved) -> tuple[bool, ...]:
    """What counts against a recipe, the most weighty first."""
    recipe = other.recipe
    same_base = recipe.base.partition(":")[0] == case.recipe.base.partition(":")[0]
    return (
        recipe.serve.model != case.recipe.serve.model,
        bool(recipe.sources),
        not same_base,
        not recipe.base.startswith("vllm/"),
    )


def _suits(case: Case) -> bool:
    findings = run(case, (*HARDWARE, *advisor_of(case).suits))
    return all(finding.severity != "error" for finding in findings)


def _has_room(case: Case) -> bool:
    return all(finding.severity == "info" for finding in run(case, advisor_of(case).memory))
