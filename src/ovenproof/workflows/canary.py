"""Making a recipe's canary in its image, and readying the test of it."""

import json
import tarfile
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ovenproof.advice.check import models
from ovenproof.image.builder import BuildOptions
from ovenproof.models.model import local_folder
from ovenproof.proof.canary import MAKER, Canary, canary_for
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.recipe.serving import Serve
from ovenproof.run.launch import launch
from ovenproof.system import process
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import activity, indented, say
from ovenproof.workflows import examination
from ovenproof.workflows.examination import Trial
from ovenproof.workflows.request import Request
from ovenproof.workflows.runtimes import Artifact, Runtime


def of_recipe(named: NamedRecipe) -> Canary:
    serve = named.recipe.serve
    return canary_for(named, serve.smoke.canary or _model_type(serve))


def _model_type(serve: Serve) -> str | None:
    """Return the architecture as far as this machine knows it. Nothing is downloaded."""
    if folder := local_folder(serve):
        with suppress(OSError, ValueError, LookupError, TypeError):
            return str(json.loads((folder / "config.json").read_bytes())["model_type"])
    known = models.built_in(serve.model or "")
    return known.type if known else None


def prepare(request: Request, canary: Canary, runtime: Runtime, options: BuildOptions) -> Trial:
    named = canary.named
    artifact = runtime.ensure(named, options)
    outputs = request.project.outputs(named.name)
    folder = outputs.cache / canary.folder_name(str(artifact.image_id or artifact.sif_sha256))
    with outputs.exclusively():
        if not folder.is_dir():
            _make(canary, runtime, artifact, folder)
    subject = canary.marked(request.subject(named, runtime.name))
    trial = examination.trial_of(named, launch(named, folder), artifact, subject)
    return replace(trial, settings={**trial.settings, **canary.probe_settings()})


def _make(canary: Canary, runtime: Runtime, artifact: Artifact, folder: Path) -> None:
    say(f"Making a tiny {canary.architecture} model in the image")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        archive, log, unpacked = (Path(scratch, name) for name in ("canary.tar", "log", "unpacked"))
        with (
            runtime.isolated(artifact, launch(canary.named, None), canary.command) as invocation,
            MAKER.open("rb") as maker,
            archive.open("wb") as output,
            activity("Making the canary") as show,
        ):
            status = process.logged(
                invocation.command,
                log,
                invocation.redact,
                show,
                env=invocation.secrets,
                stdin=maker,
                stdout=output,
            )
        if status:
            raise OvenproofError(
                f"The canary could not be made:\n{indented(log.read_text().splitlines()[-8:])}",
                f"The image needs torch, and a Transformers that knows {canary.architecture}. "
                "serve.smoke.canary chooses another architecture.",
            )
        with tarfile.open(archive) as files:
            files.extractall(unpacked, filter="data")
        unpacked.chmod(0o755)  # The server may run as another user.
        unpacked.rename(folder)
