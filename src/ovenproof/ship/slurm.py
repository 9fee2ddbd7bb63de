"""A launch as a Slurm job."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ovenproof.models.model import public_name, short_name
from ovenproof.proof.canary import MAKER, Canary
from ovenproof.proof.verdict import PROBE
from ovenproof.recipe.site import Site
from ovenproof.run import apptainer
from ovenproof.run.launch import ALL_INTERFACES, LOOPBACK, Launch

TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class CanaryTest:
    """What `job.sh --canary` runs in place of the job's own launch and questions."""

    canary: Canary
    launch: Launch
    probe_settings: Mapping[str, Any]


@dataclass(frozen=True)
class Job:
    launch: Launch
    site: Site
    engine_version: str | None
    probe_settings: Mapping[str, Any]
    sif: str
    weights: str
    """A folder on the cluster; relative, one in the bundle; empty, one to be named at submission."""
    canary_test: CanaryTest
    load_test: Sequence[str] = ()
    bundled: bool = False
    smoke_only: bool = False


def resources(job: Job) -> list[str]:
    site, nodes = job.site, job.launch.nodes
    gpus = job.launch.gpus // nodes
    options = {
        "job-name": job.launch.recipe,
        "account": site.account,
        "partition": site.partition,
        "qos": site.qos,
        "time": site.time,
        "nodes": nodes,
        "ntasks-per-node": 1,
        "cpus-per-task": site.cores_per_gpu and site.cores_per_gpu * max(gpus, 1),
        # `sinfo` shows a node's count after the type. A type may be a longer number, as in gpu:3090.
        "gres": gpus and re.sub(r"(:\d\d?)?$", f":{gpus}", site.gres, count=1),
    }
    return [*(f"--{name}={value}" for name, value in options.items() if value), *site.sbatch]


def salloc_line(job: Job) -> str:
    return shlex.join(["salloc", *resources(job)])


def script(job: Job) -> str:
    launch = job.launch
    question = {"role": "user", "content": job.probe_settings["questions"][0]["ask"]}
    body = json.dumps({"model": launch.model_name, "messages": [question]})
    test = job.canary_test
    return apptainer.render(
        TEMPLATES / "job.sh.j2",
        launch,
        job=job,
        options=resources(job),
        nodes=launch.nodes,
        across_nodes=launch.server.across_nodes and launch.server.across_nodes(job.engine_version),
        # A server that cannot ask for a key is not opened to the cluster's other users.
        host=ALL_INTERFACES if launch.server.api_key_variable else LOOPBACK,
        short_name=short_name(launch.model),
        owner=public_name(launch.model).rpartition("/")[0].lower(),
        example=shlex.join(["-H", "Content-Type: application/json", "-d", body]),
        other_settings=_after_the_address(job.probe_settings),
        canary=test.canary,
        canary_arguments=test.launch.arguments,
        canary_variables=sorted(map("=".join, test.launch.env.items() - launch.env.items())),
        canary_settings=_after_the_address(test.probe_settings),
        maker=MAKER.read_text(encoding="utf-8"),
        load_test=json.dumps(job.load_test),
        probe=PROBE.read_text(encoding="utf-8"),
    )


def _after_the_address(settings: Mapping[str, Any]) -> str:
    """Return the end of the probe's JSON. The job writes the address first, once it knows it."""
    return json.dumps({key: value for key, value in settings.items() if key != "url"}).removeprefix("{")
