"""Checking one recipe, or all of them."""

from dataclasses import replace

from ovenproof.advice import cases
from ovenproof.advice.cases import Wanted
from ovenproof.advice.check import mounts
from ovenproof.advice.check.target import Target
from ovenproof.advice.findings import Finding
from ovenproof.recipe import selection
from ovenproof.recipe.choices import Choices
from ovenproof.recipe.resolved import Resolved
from ovenproof.system.errors import OvenproofError
from ovenproof.system.project import Project


def check_one(project: Project, resolved: Resolved, wanted: Wanted) -> list[Finding]:
    """With no site and no GPU named, this host is the target. Having no GPU is normal for a builder."""
    here = Target() if wanted.site or wanted.gpu else cases.this_host(resolved)
    case = cases.case_of(resolved, wanted.over(here if here.gpu else Target()))
    findings = cases.judged(project, case, "build", "launch")
    findings += mounts.local_files(case, is_for_a_site=wanted.site is not None)
    findings += [*cases.unusable_lock(resolved), *cases.empty_flags(resolved)]
    if case.kind != "cpu" and not case.target.gpu:
        message = "No GPU is known of the target, so cards and memory are not judged. Name one with --gpu."
        findings.append(Finding("target-unknown", "info", message))
    return sorted(findings, key=lambda finding: finding.severity != "error")


def check_all(choices: Choices, wanted: Wanted) -> dict[str, list[Finding]]:
    """Check every recipe, and what each of its profiles adds. No host suits them all, so none is assumed."""
    if choices.profile:
        raise OvenproofError("A profile belongs to one recipe.", "Add --recipe, or leave out --profile.")
    where = wanted.over(Target())
    recipes, errors = selection.loadable(choices.project, choices.sets)
    results = {name: [Finding("recipe-invalid", "error", str(error))] for name, error in errors.items()}
    for loaded in recipes:
        for profile in (None, *loaded.recipe.profiles):
            findings = _judged(replace(choices, profile=profile), loaded, where)
            label = f"{loaded.name} --profile {profile}" if profile else loaded.name
            results[label] = [finding for finding in findings if finding not in results.get(loaded.name, [])]
        results[loaded.name] += [*cases.unusable_lock(loaded), *cases.empty_flags(loaded)]
    return results


def _judged(choices: Choices, loaded: Resolved, where: Target) -> list[Finding]:
    try:
        return cases.judged(
            choices.project, cases.case_of(choices.applied_to(loaded), where), "build", "launch"
        )
    except OvenproofError as error:  # Its file of flags cannot be read.
        return [Finding("recipe-invalid", "error", str(error))]
