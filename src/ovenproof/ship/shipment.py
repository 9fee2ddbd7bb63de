"""What one `publish` sends: an image, its SIF, and the evidence for both."""

import json
import os
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ovenproof.image.builder import BuildOptions
from ovenproof.image.built import Built
from ovenproof.image.identity import LATEST, Pinned
from ovenproof.image.remote import Registry
from ovenproof.image.sif.current import existing_sif
from ovenproof.image.sif.stored import Sif
from ovenproof.proof import evidence
from ovenproof.proof.evidence import Evidence
from ovenproof.recipe.resolved import Resolved
from ovenproof.recipe.schema import Recipe
from ovenproof.ship import registry
from ovenproof.ship.publish import Shipment
from ovenproof.ship.record import Record, Upload
from ovenproof.ship.signing import Signer
from ovenproof.system.containers import ContainerTool
from ovenproof.system.output import say, shown, size
from ovenproof.system.project import Project


@dataclass(frozen=True)
class PublishOptions:
    registry: Registry
    signer: Signer | None = None
    unproven: bool = False
    sif: bool = True
    sbom: bool = True
    wheels: bool = False
    dry: bool = False
    building: BuildOptions = field(default_factory=BuildOptions)

    def check_tools(self) -> None:
        registry.require("oras")
        if self.sbom:
            registry.require("syft", "Or give --no-sbom.")
        if self.signer:
            self.signer.check()


def prepare(
    project: Project,
    resolved: Resolved,
    pinned: Pinned,
    built: Built,
    tool: ContainerTool,
    options: PublishOptions,
) -> Shipment:
    """Gather what would be published, and refuse what is not proven."""
    reports, key = project.outputs(resolved.name).reports, pinned.key
    sif = _sif(project, resolved, built, tool.name, options.registry) if options.sif else None
    verdicts = [evidence.as_of_now(each, resolved.recipe) for each in evidence.read(reports)]
    of_image = evidence.of_image(verdicts, built.id)
    of_sif = evidence.of_sif(verdicts, sif.sha256) if sif else Evidence(())
    test = f"Run `smoke --recipe {resolved.name}"
    elsewhere = f"or copy the verdict.json of a bundle's job into {shown(reports)}/."
    of_image.require(f"The image {built.tag}", f"{test}`, {elsewhere}", unproven=options.unproven)
    if sif:
        remedy = f"{test} --runtime apptainer`, {elsewhere} --no-sif leaves the SIF out."
        of_sif.require(shown(sif.path), remedy, unproven=options.unproven)
    if of_image.proves and not of_image.covers_launch_of(resolved.recipe):
        say(
            f"warning: {built.tag} passed only with other flags, variables, questions or weights "
            f"than the recipe has now. {test}` with no --set to test those."
        )

    attached = (*of_image.verdicts, *(each for each in of_sif.verdicts if each not in of_image.verdicts))
    sif_tags = (f"{key}-sif", f"{LATEST}-sif")
    record = Record(
        recipe=resolved.name,
        key=key,
        repository=f"{options.registry}/{resolved.name}",
        image=Upload(id=built.id, proven=of_image.proves, tags=(key, LATEST)),
        sif=Upload(id=f"sha256:{sif.sha256}", proven=of_sif.proves, tags=sif_tags) if sif else None,
    )
    created = tool.api.images.get(built.id).attrs["Created"]
    return Shipment(
        record, _in_utc(created), sif.path if sif else None, _portable(pinned.recipe, resolved), attached
    )


def _sif(project: Project, resolved: Resolved, built: Built, tool: str, to: Registry) -> Sif | None:
    sif = existing_sif(project, resolved)
    if sif is None or sif.image_id not in (None, built.id):
        say(f"This image has no SIF, so none is published. `sif --recipe {resolved.name}` makes one.")
        return None
    if not registry.takes_layer(to, sif.size_bytes):
        say(f"warning: the SIF is left out, since {to.host} takes no file of {size(sif.size_bytes)}.")
        return None
    if sif.image_id is None:
        say(
            "warning: the SIF was built from the definition, so its base and packages may differ from the "
            f"image's. `sif --recipe {resolved.name} --builder {tool}` converts the image itself."
        )
    return sif


def _portable(recipe: Recipe, resolved: Resolved) -> dict[str, object]:
    """Local files are named from the recipe's folder, as they are in a recipe."""

    def spelled(value: object) -> str:
        return os.path.relpath(value, resolved.path.parent) if isinstance(value, Path) else str(value)

    written = json.loads(json.dumps(recipe.model_dump(exclude_defaults=True), default=spelled))
    return {"version": recipe.version, **written}


def _in_utc(timestamp: str) -> str:
    """In the form of a verdict's dates, so that the two can be compared as text."""
    return f"{datetime.fromisoformat(timestamp).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
