"""Preparing a recipe for a Slurm cluster: a job script, or a whole bundle."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from ovenproof.image.builder import BuildOptions
from ovenproof.models import download, model, weights
from ovenproof.proof.bench import load_test
from ovenproof.proof.verdict import Subject, probe_settings
from ovenproof.recipe.schema import Engine, NamedRecipe
from ovenproof.recipe.site import Site, node_count
from ovenproof.recipe.validate import is_folder
from ovenproof.run.launch import MODEL, launch
from ovenproof.ship import bundle
from ovenproof.ship.slurm import CanaryTest, Job
from ovenproof.system.apptainer import APPTAINER
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say
from ovenproof.workflows import canary
from ovenproof.workflows.request import Request, copy_at
from ovenproof.workflows.sif import Sif, ensure_sif, require_unchanged


@dataclass(frozen=True)
class Bundle:
    folder: Path
    size_bytes: int
    rsync: str
    submit: str


def job_for_script(
    request: Request, reference: str | None, site: Site, sif: str | None, *, smoke_only: bool
) -> Job:
    """Nothing is built. With no other place known, the job uses this machine's SIF and weights."""
    named = request.recipe(reference)
    request.check(named, on_this_host=False)
    here = model.local_folder(named.recipe.serve)
    place = _weights_at(site, named) or (str(here) if here and not weights.faults(here) else "")
    job = _job(request, named, site, place, made=None)
    path = os.path.expanduser(sif or request.project.outputs(named.name).sif)  # noqa: PTH111 (never raises)
    return replace(job, sif=path, smoke_only=smoke_only)


def make_bundle(
    request: Request,
    reference: str | None,
    site: Site,
    out: Path | None,
    options: BuildOptions,
    *,
    with_weights: bool,
    smoke_only: bool,
) -> Bundle:
    named = request.recipe(reference)
    request.check(named, on_this_host=False)
    outputs = request.project.outputs(named.name)
    folder = out or outputs.bundle
    bundle.require_ours_or_empty(folder)
    copies = {}
    if with_weights:
        source = download.obtain(named.recipe.serve)
        names = download.wanted({str(path.relative_to(source)): 0 for path in weights.files_of(source)})
        copies = {f"{bundle.WEIGHTS}/{name}": source / name for name in names}
    made = ensure_sif(request.project, named, options, compression="gzip")  # Every runtime reads it.
    job = _job(request, named, site, bundle.WEIGHTS if with_weights else _weights_at(site, named), made)
    job = replace(job, bundled=True, smoke_only=smoke_only)
    with outputs.exclusively():
        require_unchanged(outputs, made.sha256)
        size = bundle.write(folder, job, {job.sif: made.path, **copies})
    submit = f"sbatch {bundle.SCRIPT}" + ("" if job.weights else " --model FOLDER")
    return Bundle(folder, size, bundle.rsync_line(folder, job), submit)


def _weights_at(site: Site, named: NamedRecipe) -> str:
    source = model.required(named.recipe.serve)
    return source if is_folder(source) else str(copy_at(site, named) or "")


def _job(request: Request, named: NamedRecipe, site: Site, weights_folder: str, made: Sif | None) -> Job:
    recipe = named.recipe
    if (request.model or "").startswith("~") and weights_folder != bundle.WEIGHTS:
        say(f"warning: `~` is this machine's home, so the job looks for the model in {weights_folder}.")
    if not weights_folder:
        say(
            "warning: the job does not know where the weights are, so submit it with `--model FOLDER`. "
            "To spare that, use --model, `models` in the site file, or `bundle --weights`."
        )
    nodes = node_count(launch(named, Path(MODEL)).gpus, site.gpus_per_node)
    planned = launch(named, Path(MODEL), nodes=nodes)
    if nodes > 1 and planned.server.across_nodes is None:
        raise OvenproofError(
            f"{named.name} needs {planned.gpus} GPUs, but a node has {site.gpus_per_node}, and "
            f"{planned.server.distribution} cannot span nodes.",
            "Use a profile with fewer GPUs, or a vLLM recipe.",
        )
    if planned.gpus and not (site.cores_per_gpu or site.sbatch):
        say(
            "warning: the job asks for no cores and no memory, so Slurm may give it too little of both. "
            "Set `cores_per_gpu`, and --mem under `sbatch`, in a site file."
        )
    sif = f"{named.name}.sif"
    identity = {"image_id": made.image_id, "sif_sha256": made.sha256} if made else {}
    subject = request.subject(named, APPTAINER).model_copy(
        update={"image": sif, "env": dict(planned.env), **identity}
    )
    settings = probe_settings(subject, recipe.serve.smoke, planned.server, "", planned.model_name)
    loads = load_test(planned, planned.model_name, recipe.serve.workloads)
    engine = recipe.engine or Engine()
    canary_test = _canary_test(request, named, subject, nodes)
    return Job(
        planned, site, engine.version or engine.based_on, settings, sif, weights_folder, canary_test, loads
    )


def _canary_test(request: Request, named: NamedRecipe, job_subject: Subject, nodes: int) -> CanaryTest:
    tiny = canary.of_recipe(named)
    planned = launch(tiny.named, Path(MODEL), nodes=nodes)
    artifact = job_subject.model_dump(include={"image", "image_id", "sif_sha256"})
    subject = tiny.marked(request.subject(tiny.named, APPTAINER))
    subject = subject.model_copy(update={**artifact, "env": dict(planned.env)})
    settings = probe_settings(subject, named.recipe.serve.smoke, planned.server, "", planned.model_name)
    return CanaryTest(tiny, planned, settings | tiny.probe_settings())
