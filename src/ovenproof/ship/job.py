"""A Slurm job: a launch, its tests, and the cluster that it is for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ovenproof.engines import gpus_needed
from ovenproof.proof.bench import load_test
from ovenproof.proof.canary import Canary
from ovenproof.proof.subject import probe_settings, subject_of
from ovenproof.recipe.resolved import Resolved
from ovenproof.recipe.site import Site, node_count
from ovenproof.run.launch import Launch, launch
from ovenproof.run.mounts import Mount
from ovenproof.run.placement import Placement, WithModelAt
from ovenproof.run.runtimes import Artifact
from ovenproof.system.apptainer import APPTAINER
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say


@dataclass(frozen=True)
class Job:
    resolved: Resolved
    launch: Launch
    site: Site
    sif: str
    """A path on the cluster. A relative one starts at the script's folder."""
    canary: Canary | None
    canary_launch: Launch | None
    smoke_only: bool = False
    bundled: Artifact | None = None
    """The SIF that its bundle holds."""

    def in_bundle_with(self, artifact: Artifact) -> Self:
        return replace(self, bundled=replace(artifact, location=self.sif))

    @property
    def unplaced(self) -> list[Mount]:
        """The mounts whose source is named when the job is submitted."""
        return [mount for mount, source in self.launch.mounts.items() if source is None]

    @property
    def options_to_submit(self) -> str:
        options = [
            "--model PATH" if mount.role == "model" else f"--mount {mount.target} PATH"
            for mount in self.unplaced
        ]
        return " ".join(options)

    @property
    def probe_settings(self) -> Mapping[str, Any]:
        recipe = self.resolved.recipe
        subject = subject_of(self.resolved, self.launch, APPTAINER, self._artifact)
        loads = load_test(self.launch, self.launch.model_name, recipe.serve.workloads)
        return probe_settings(recipe, subject, self.launch) | {"load_test": loads}

    @property
    def canary_settings(self) -> Mapping[str, Any]:
        if self.canary is None or self.canary_launch is None:
            return {}
        subject = subject_of(self.canary.resolved, self.canary_launch, APPTAINER, self._artifact)
        settings = probe_settings(self.canary.resolved.recipe, subject, self.canary_launch)
        return settings | self.canary.probe_settings(subject)

    @property
    def _artifact(self) -> Artifact:
        return self.bundled or Artifact(self.sif, image_id=None)


def job_of(
    resolved: Resolved, site: Site, placement: Placement, sif: str, canary: Canary | None, *, smoke_only: bool
) -> Job:
    """Plan a job, and say what is wrong with it. Nothing is built or downloaded."""
    nodes = node_count(gpus_needed(resolved.recipe), site.gpus_per_node)
    planned = launch(resolved, placement, nodes=nodes)
    if nodes > 1 and planned.server.across_nodes() is None:
        raise OvenproofError(
            f"{resolved.name} needs {planned.gpus} GPUs, but a node has {site.gpus_per_node}, and "
            f"{planned.server.title} cannot span nodes.",
            "Use a profile with fewer GPUs, or a vLLM recipe.",
        )
    # The job itself makes the canary, and so knows its path.
    canary_launch = launch(canary.resolved, WithModelAt(Path(), placement), nodes=nodes) if canary else None
    job = Job(resolved, planned, site, sif, canary, canary_launch, smoke_only)
    if job.unplaced:
        say(
            f"warning: the job does not know where the weights are, so submit it with "
            f"`{job.options_to_submit}`. "
            "To spare that, give their paths, or use `models` in the site file or `bundle --weights`."
        )
    if planned.gpus and not (site.cores_per_gpu or site.sbatch):
        say(
            "warning: the job asks for no cores and no memory, so Slurm may give it too little of both. "
            "Set `cores_per_gpu`, and --mem under `sbatch`, in a site file."
        )
    return job
