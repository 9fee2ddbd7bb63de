"""Proving that an image serves: start it with no network, ask, and record the verdict."""

from pathlib import Path

from ovenproof.advice.explain import explanation
from ovenproof.advice.gate import gate, how_to_test_elsewhere, lacks_gpu
from ovenproof.engines import server_of
from ovenproof.image.builder import BuildOptions
from ovenproof.proof.canary import Canary
from ovenproof.proof.probe.examination import examine
from ovenproof.proof.subject import settings_for_url
from ovenproof.proof.trial import Trial
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.choices import Choices
from ovenproof.recipe.resolved import Resolved
from ovenproof.run import runtimes
from ovenproof.run.launch import api_key, launch
from ovenproof.run.placement import Fetched, with_site_copies
from ovenproof.run.runtimes import Artifact, Runtime
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say, shown
from ovenproof.system.project import URL_OUTPUTS, Project
from ovenproof.workflows import artifacts, canary
from ovenproof.workflows.artifacts import Given


def smoke_one(
    project: Project,
    resolved: Resolved,
    runtime_name: str | None,
    options: BuildOptions,
    *,
    given: Given | None = None,
    with_canary: bool = False,
) -> Verdict:
    runtime_name = given.runtime_name(runtime_name) if given else runtime_name
    resolved, tiny = checked(project, resolved, options, with_canary=with_canary)
    with runtimes.opened(project, runtime_name) as runtime:
        return prove(project, resolved, tiny, runtime, options, given)


def smoke_url(choices: Choices, reference: str | None, url: str, wait: int) -> Verdict:
    resolved = choices.resolve(reference) if reference else choices.resolve_unwritten(URL_OUTPUTS)
    settings = settings_for_url(resolved, url, choices.model, wait)
    verdict = Verdict.model_validate(examine(settings, api_key(server_of(resolved.recipe))))
    outputs = choices.project.outputs(resolved.name)
    with outputs.exclusively():
        _record(verdict, outputs.reports / "smoke-url")
    return verdict


def checked(
    project: Project, resolved: Resolved, options: BuildOptions, *, with_canary: bool
) -> tuple[Resolved, Canary | None]:
    """Return the recipe as this host would serve it, and its canary, once they have passed `check`."""
    resolved = with_site_copies(resolved)
    tiny = canary.of_recipe(resolved) if with_canary else None
    try:
        gate(
            project,
            tiny.resolved if tiny else resolved,
            concerns="launch",
            on_this_host=True,
            force=options.force,
        )
    except OvenproofError as error:
        if not (lacks_gpu(resolved) and resolved.is_written):
            raise
        raise OvenproofError(
            error.cause, f"Test it where there is a GPU. {how_to_test_elsewhere(resolved)}"
        ) from None
    return resolved, tiny


def prove(
    project: Project,
    resolved: Resolved,
    tiny: Canary | None,
    runtime: Runtime,
    options: BuildOptions,
    given: Given | None = None,
) -> Verdict:
    foreign = given.artifact(runtime) if given else None

    def artifact() -> Artifact:
        return foreign or artifacts.ensure(project, resolved, runtime, options)

    if tiny:
        trial = canary.trial_of(project, tiny, runtime, artifact())
    else:
        planned = launch(resolved, Fetched())  # A wrong name fails in a second, and a build may take an hour.
        trial = Trial.of(resolved, planned, runtime, artifact())
    outputs = project.outputs(resolved.name)
    stem = outputs.reports / trial.report_name(is_given=given is not None)
    with outputs.exclusively():
        verdict = run(trial, stem.with_name(f"{stem.name}.log"))
        _record(verdict, stem)
    return verdict


def run(trial: Trial, log: Path) -> Verdict:
    verdict = trial.run(log)
    if not verdict.passed:
        say(explanation(log))
    return verdict


def _record(verdict: Verdict, stem: Path) -> None:
    verdict.write(stem)
    say(f"Reports: {shown(stem)}.json and .xml")
