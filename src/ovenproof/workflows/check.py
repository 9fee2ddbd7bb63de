"""Gathers what `advice.check` judges: the target, and the model's files."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from shlex import join

from ovenproof.advice import alternatives
from ovenproof.advice.check import images, models, target
from ovenproof.advice.check.case import Case
from ovenproof.advice.check.fixes import OtherHardware
from ovenproof.advice.check.target import Target
from ovenproof.advice.findings import Finding, Severity
from ovenproof.advice.judge import Step, judge, judge_fit
from ovenproof.models import weights
from ovenproof.models.model import local_folder, with_model
from ovenproof.recipe import selection
from ovenproof.recipe.locked import locked
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.recipe.serving import Serve
from ovenproof.recipe.site import Site
from ovenproof.recipe.validate import is_folder
from ovenproof.system import host
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say
from ovenproof.system.project import Project


@dataclass(frozen=True)
class Wanted:
    """The target as the command line gives it."""

    site: Site | None = None
    gpu: str | None = None
    gpus: int | None = None
    driver: str | None = None

    def over(self, start: Target) -> Target:
        start = target.of_site(self.site) if self.site else start
        return target.overridden(start, self.gpu, self.gpus, self.driver)


def gate(
    named: NamedRecipe,
    *,
    concerns: Step,
    site: Site | None = None,
    on_this_host: bool = False,
    model_folder: Path | None = None,
    force: bool = False,
) -> None:
    """Say the errors and warnings that concern a step, and stop it on an error."""
    if concerns == "build":
        case = Case(named.recipe, is_locked=_is_locked(named))
    else:
        where = _site_as_far_as_known(site) if site else Target()
        if on_this_host:
            where = replace(_this_host(named), offline=where.offline, is_here=True)
        case = _case(named, where, model_folder)
    findings = [each for each in _judged(Project(Path.cwd()), case, concerns) if each.severity != "info"]
    findings += _empty_flags(named) if concerns == "launch" else []
    for each in findings:
        # These flags are `check`'s own, and the command that was run would refuse them.
        is_elsewhere = isinstance(each.fix, OtherHardware)
        say(str(replace(each, fix=f"other hardware, as in `check {each.fix}`") if is_elsewhere else each))
    if not force and any(each.severity == "error" for each in findings):
        raise OvenproofError(
            f"{named.name} did not pass `check`.", "Add the fix to the command, or --force to go on as it is."
        )


def misfit(named: NamedRecipe) -> str | None:
    """Why this host's hardware cannot run a recipe, in a line."""
    case = _case(named, _this_host(named))
    return next((finding.message for finding in judge_fit(case) if finding.severity == "error"), None)


def lacks_gpu(named: NamedRecipe) -> bool:
    """Say whether the recipe needs a kind of GPU that this host has none of."""
    return _this_host(named).count == 0


def check_one(project: Project, named: NamedRecipe, wanted: Wanted) -> list[Finding]:
    """With no site and no GPU named, this host is the target. Having no GPU is normal for a builder."""
    here = Target() if wanted.site or wanted.gpu else _this_host(named)
    case = _case(named, wanted.over(here if here.gpu else Target()))
    findings = [*_judged(project, case, "build", "launch"), *_model_files(named.recipe.serve, wanted)]
    findings += [*_lock(named), *_empty_flags(named)]
    if case.kind != "cpu" and not case.target.gpu:
        message = "No GPU is known of the target, so cards and memory are not judged. Name one with --gpu."
        findings.append(Finding("target-unknown", "info", message))
    return sorted(findings, key=lambda each: each.severity != "error")


def check_all(
    project: Project, sets: Sequence[str], model: str | None, wanted: Wanted
) -> dict[str, list[Finding]]:
    """Every recipe, and what each of its profiles adds. No host suits them all, so this one is no target."""
    where = wanted.over(Target())
    recipes, errors = selection.loadable(project, sets)
    results = {name: [Finding("recipe-invalid", "error", str(error))] for name, error in errors.items()}
    for named in recipes:
        for profile, serve in [("", named.recipe.serve), *named.recipe.profiles.items()]:
            variant = named.model_copy(update={"recipe": named.recipe.model_copy(update={"serve": serve})})
            findings = _judged(project, _case(with_model(variant, model), where), "build", "launch")
            label = f"{named.name} --profile {profile}" if profile else named.name
            results[label] = [each for each in findings if each not in results.get(named.name, [])]
        results[named.name] += [*_lock(named), *_empty_flags(named)]
    return results


def _site_as_far_as_known(site: Site) -> Target:
    """A card that is missing from our table must not keep a job from its cluster."""
    try:
        return target.of_site(site)
    except OvenproofError as error:
        say(str(Finding("gpu-unknown", "warning", f"{error.cause} Cards and memory are not judged.")))
        return target.of_site(site.model_copy(update={"gpu": None}))


def _this_host(named: NamedRecipe) -> Target:
    kind = images.kind_of(named.recipe)
    return Target() if kind == "cpu" else target.of_host(host.this_host(), kind, os.environ)


def _is_locked(named: NamedRecipe) -> bool:
    return named.path.with_suffix(".lock").is_file()


def _lock(named: NamedRecipe) -> Iterator[Finding]:
    try:
        locked(named)
    except OvenproofError as error:
        yield Finding("lock-unusable", "error", str(error))


def _empty_flags(named: NamedRecipe) -> Iterator[Finding]:
    for flag in named.empty_flags:
        place = f"serve.args.{flag}"
        message = f"{place} has no value, so it is not passed. Give it one; a switch takes `true`."
        yield Finding("flag-left-empty", "warning", message, place=place)


def _case(named: NamedRecipe, where: Target, folder: Path | None = None) -> Case:
    serve = named.recipe.serve
    folder = folder or local_folder(serve)
    read = models.read(folder) if folder else None
    if not (read and read.is_weighed):
        read = models.built_in(serve.model or "") or read
    return Case(named.recipe, where, read, _is_locked(named))


def _judged(project: Project, case: Case, *steps: Step) -> list[Finding]:
    @cache
    def recipes() -> list[NamedRecipe]:
        return selection.loadable(project)[0]

    return [
        replace(each, fix=alternatives.fix(case, each, recipes()))
        if each.severity == "error" and not each.fix and "launch" in steps
        else each
        for each in judge(case, *steps)
    ]


def _model_files(serve: Serve, wanted: Wanted) -> Iterator[Finding]:
    """A launch looks for itself. A folder that is missing here may be on the target."""
    if not (serve.model and is_folder(serve.model)):
        return
    if not Path(serve.model).is_dir():
        severity: Severity = "info" if wanted.site or models.built_in(serve.model) else "warning"
        beside = [str(each.parent) for each in Path(serve.model).parent.glob("*/config.json")]
        fix = "".join(join(["--model", each]) for each in get_close_matches(serve.model, beside, n=1))
        message = f"There is no folder {serve.model} on this host."
        yield Finding("model-path-not-visible", severity, message, fix, "serve.model")
    elif faults := weights.faults(Path(serve.model)):
        is_damaged = any("missing" not in each and "no weights" not in each for each in faults)
        yield Finding(
            "weights-corrupt" if is_damaged else "model-path-not-visible",
            "error",
            f"The model is not whole: {'; '.join(faults[:5])}. Copy or `fetch` it again.",
            place="serve.model",
        )
