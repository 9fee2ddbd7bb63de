"""Load-testing a recipe's profiles, or a running server, and judging the result."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path

from ovenproof.engines import server_of
from ovenproof.image.builder import BuildOptions
from ovenproof.models import model, weights
from ovenproof.proof import probe
from ovenproof.proof.bench import load_test, results
from ovenproof.proof.bench.results import Results
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.schema import Accelerator, NamedRecipe
from ovenproof.recipe.serving import Workload
from ovenproof.recipe.validate import is_folder
from ovenproof.run.launch import api_key, launch
from ovenproof.system.errors import OvenproofError, suggest
from ovenproof.system.host import this_host
from ovenproof.system.output import say, shown
from ovenproof.system.project import write_text
from ovenproof.workflows import examination, runtimes, smoke
from ovenproof.workflows.request import Request

DEFAULT_PROFILE = "default"


@dataclass(frozen=True)
class Sweep:
    profiles: Sequence[str] = ()
    workloads: Sequence[str] = ()
    levels: Sequence[int] = ()

    def workloads_of(self, named: NamedRecipe) -> Mapping[str, Workload]:
        known = named.recipe.serve.workloads
        if not server_of(named.recipe).load_client:
            raise OvenproofError(
                f"The image of {named.name} has no load test.", "Serve it, and give --url with a vLLM recipe."
            )
        if not known:
            raise OvenproofError(f"{named.name} has no workloads.", "Write one under serve.workloads.")
        for name in set(self.workloads) - set(known):
            raise OvenproofError(f"{named.name} has no workload '{name}'.", suggest(name, known))
        return {name: known[name] for name in self.workloads or known}


def of_profiles(
    request: Request, reference: str | None, runtime_name: str | None, sweep: Sweep, options: BuildOptions
) -> Results:
    """Every profile is loaded and checked before the first is measured."""
    own = request.recipe(reference).recipe.profiles
    profiles = [None if each == DEFAULT_PROFILE and each not in own else each for each in sweep.profiles]
    recipes = [replace(request, profile=each).recipe_on_this_host(reference) for each in profiles or [None]]
    for named in recipes:
        sweep.workloads_of(named)
        request.check(named, on_this_host=True)
    verdicts = []
    with runtimes.opened(request.project, runtime_name) as runtime:
        for named in recipes:
            trial = examination.prepare(request, named, runtime, options)
            command = load_test(
                trial.launch, trial.launch.model_name, sweep.workloads_of(named), sweep.levels
            )
            outputs = request.project.outputs(named.name)
            with outputs.exclusively():
                log = outputs.bench / f"{named.profile or DEFAULT_PROFILE}.log"
                verdicts.append(
                    examination.run(
                        replace(trial, settings={**trial.settings, "load_test": command}), runtime, log
                    )
                )
    return Results(verdicts=verdicts)


def of_url(
    request: Request,
    reference: str | None,
    runtime_name: str | None,
    url: str,
    sweep: Sweep,
    options: BuildOptions,
) -> Results:
    """The recipe supplies the client, its tokenizer and the workloads."""
    if sweep.profiles:
        raise OvenproofError(
            "A running server has the flags it was started with.", "Leave out --profile or --url."
        )
    named = request.recipe(reference)
    serve, workloads = named.recipe.serve, sweep.workloads_of(named)
    asked_for = serve.model if request.model and not is_folder(model.required(serve)) else None
    subject, settings = smoke.settings_for_url(named, url, asked_for, wait=0)
    folder = model.local_folder(serve)
    client = launch(named, folder if folder and not weights.faults(folder) else None)
    # It needs no GPU, but that of vLLM 0.10 starts only if it finds the one it was built for.
    if not any(gpu.kind == client.accelerator.kind for gpu in this_host().gpus):
        client = replace(client, accelerator=Accelerator(), gpus=0)
    # From here first, to learn the model's name, and to build nothing for a server that is down.
    verdict = Verdict.model_validate(probe.examine(settings, api_key(client.server)))
    if verdict.passed:
        command = examination.probe_command(
            settings | {"load_test": load_test(client, str(verdict.model), workloads, sweep.levels)}
        )
        with (
            runtimes.opened(request.project, runtime_name) as runtime,
            runtime.client(runtime.ensure(named, options), client, command) as invocation,
        ):
            verdict = examination.verdict_of(
                invocation, subject, request.project.outputs(named.name).bench / "url.log"
            )
    return Results(verdicts=[verdict])


def keep(request: Request, measured: Results, out: Path | None) -> None:
    folder = request.project.outputs(measured.verdicts[0].recipe or smoke.URL_OUTPUTS).bench
    path = out or folder / time.strftime("%Y%m%d-%H%M%S.json", time.gmtime())
    write_text(path, measured.model_dump_json(indent=2) + "\n")
    say(f"Results: {shown(path)}")
    if not find_spec("matplotlib"):
        say("For a plot too, install the extra: pip install 'ovenproof[plot]'")
    elif measured.points:
        from ovenproof.proof.bench import plot

        plot.draw(measured, path.with_suffix(".png"))
        say(f"Plot: {shown(path.with_suffix('.png'))}")


def regressions(earlier: Results, later: Results, percent: int) -> list[str]:
    if not results.pairs(earlier, later):
        return ["the earlier results have no profile, workload and concurrency in common with these"]
    if different := results.differences(earlier, later):
        say(f"warning: the two runs may not be comparable: they differ in {', '.join(different)}.")
    return list(results.regressions(earlier, later, percent))
