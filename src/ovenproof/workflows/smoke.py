"""Proving that an image serves: start it with no network, ask, and record the verdict."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ovenproof.engines import SERVERS, server_of
from ovenproof.engines.description import Server
from ovenproof.image.builder import BuildOptions
from ovenproof.proof import probe
from ovenproof.proof.verdict import Subject, Verdict, probe_settings
from ovenproof.recipe import catalogue
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.recipe.serving import Smoke
from ovenproof.run.launch import api_key
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say, shown
from ovenproof.workflows import canary, examination, runtimes
from ovenproof.workflows.check import lacks_gpu, misfit
from ovenproof.workflows.examination import Trial
from ovenproof.workflows.request import Request
from ovenproof.workflows.runtimes import Runtime

URL_OUTPUTS = "_url"
"""The folder under images/ for tests that have no recipe. No recipe can have this name."""


@dataclass
class Outcome:
    verdicts: list[Verdict] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    errors: dict[str, str] = field(default_factory=dict)
    """Why a recipe got no verdict: it did not load, or did not build."""

    @property
    def passed(self) -> bool:
        return bool(self.verdicts) and not self.errors and all(each.passed for each in self.verdicts)


def smoke_one(
    request: Request,
    reference: str,
    runtime_name: str | None,
    options: BuildOptions,
    *,
    with_canary: bool = False,
) -> Outcome:
    prepare = _checked(request, request.recipe_on_this_host(reference), with_canary=with_canary)
    with runtimes.opened(request.project, runtime_name) as runtime:
        return Outcome([_test(request, prepare(runtime, options), runtime)])


def smoke_each(
    request: Request, runtime_name: str | None, options: BuildOptions, *, build: bool, with_canary: bool
) -> Outcome:
    """Every recipe that fits this host; without `build`, only those that are built."""
    outcome = Outcome()
    with runtimes.opened(request.project, runtime_name) as runtime:
        for name in catalogue.names(request.project.recipe_folders):
            try:
                if reason := _reason_to_skip(request, name, runtime, build=build, with_canary=with_canary):
                    outcome.skipped[name] = reason
                    say(f"Skipping {name}: {reason}")
                    continue
                prepare = _checked(request, request.recipe_on_this_host(name), with_canary=with_canary)
                outcome.verdicts.append(_test(request, prepare(runtime, options), runtime))
            except OvenproofError as error:
                outcome.errors[name] = str(error)
                say(f"error: {name}: {error}")
        if not outcome.verdicts and not outcome.errors:
            say(f"error: No recipe was tested.\n{_next_step(request, outcome.skipped, runtime)}")
    return outcome


def smoke_url(request: Request, reference: str | None, url: str, wait: int) -> Outcome:
    named = request.recipe(reference) if reference else None
    _, settings = settings_for_url(named, url, request.model, wait=wait)
    verdict = Verdict.model_validate(probe.examine(settings, api_key(_server(named))))
    outputs = request.project.outputs(named.name if named else URL_OUTPUTS)
    with outputs.exclusively():
        _record(verdict, outputs.reports / "smoke-url")
    return Outcome([verdict])


def settings_for_url(
    named: NamedRecipe | None, url: str, model: str | None, *, wait: int
) -> tuple[Subject, dict[str, Any]]:
    """A recipe, if one is named, supplies only the questions. The server's image is not known."""
    root = _root(url)
    smoke = (named.recipe.serve.smoke if named else Smoke()).model_copy(update={"start_timeout": wait})
    subject = Subject(recipe=named.name if named else None, runtime="url", url=root)
    # Gateways pass /v1 on and often nothing else.
    return subject, probe_settings(subject, smoke, _server(named), root, model) | {
        "health_route": "/v1/models"
    }


def _server(named: NamedRecipe | None) -> Server:
    return server_of(named.recipe) if named else SERVERS["vllm"]


def _root(url: str) -> str:
    try:
        parts = urlsplit(url if "://" in url else f"http://{url}")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise OvenproofError(
            f"'{url}' is not a server's URL.", "Write it as http://HOST:PORT, with or without /v1."
        )
    if parts.username or parts.query:
        raise OvenproofError("The URL holds a user or a query.", "Leave them out, and set OVENPROOF_API_KEY.")
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/').removesuffix('/v1')}"


def _reason_to_skip(
    request: Request, name: str, runtime: Runtime, *, build: bool, with_canary: bool
) -> str | None:
    plain = replace(request, profile=None).recipe(name)
    if request.profile and request.profile not in plain.recipe.profiles:
        return f"it has no profile '{request.profile}'"
    named = request.recipe(name)
    if not request.force and (reason := misfit(canary.of_recipe(named).named if with_canary else named)):
        return reason
    if not build and not runtime.is_built(named):
        changed = request.project.outputs(named.name).pins.exists()
        return f"it is not built{' as it now stands' if changed else ''} (`smoke --recipe {name}` builds it)"
    return None if named.recipe.serve.model or with_canary else "it names no model"


def _next_step(request: Request, skipped: Iterable[str], runtime: Runtime) -> str:
    """Say where an image that is built, but needs a GPU that this host lacks, can be tested."""
    for name in skipped:
        named = replace(request, profile=None).recipe(name)
        if lacks_gpu(named) and runtime.is_built(named):
            return f"{name} is built, and needs a GPU. {_how_to_test_elsewhere(name)}"
    return "`smoke --recipe cpu-source` builds one that needs no GPU."


def _how_to_test_elsewhere(name: str) -> str:
    return (
        "The canary proves its kernels there in minutes, with no weights:\n"
        f"    with a GPU:  ovenproof smoke --recipe {name} --canary\n"
        f"    for Slurm:   ovenproof bundle --recipe {name}, and on the cluster: sbatch job.sh --canary\n"
        "Then test it with the real model, without --canary."
    )


def _checked(
    request: Request, named: NamedRecipe, *, with_canary: bool
) -> Callable[[Runtime, BuildOptions], Trial]:
    """Check the launch, and return the function that readies its test."""
    tiny = canary.of_recipe(named) if with_canary else None
    try:
        request.check(tiny.named if tiny else named, on_this_host=True)
    except OvenproofError as error:
        if not lacks_gpu(named):
            raise
        raise OvenproofError(
            error.cause, f"Test it where there is a GPU. {_how_to_test_elsewhere(named.name)}"
        ) from None
    return partial(canary.prepare, request, tiny) if tiny else partial(examination.prepare, request, named)


def _test(request: Request, trial: Trial, runtime: Runtime) -> Verdict:
    outputs = request.project.outputs(trial.launch.recipe)
    kind = "canary" if "canary" in trial.settings else "stand-in" if trial.subject.stand_ins else None
    stem = outputs.reports / "-".join(filter(None, ["smoke", runtime.name, trial.subject.profile, kind]))
    with outputs.exclusively():
        verdict = examination.run(trial, runtime, stem.with_name(f"{stem.name}.log"))
        _record(verdict, stem)
    return verdict


def _record(verdict: Verdict, stem: Path) -> None:
    verdict.write(stem)
    say(f"Reports: {shown(stem)}.json and .xml")
