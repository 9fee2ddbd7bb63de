"""Publishing a recipe's image and SIF, once they are proven."""

import json
import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from ovenproof.advice.check import secrets
from ovenproof.advice.check.case import Case
from ovenproof.image import identity, wheel_sharing
from ovenproof.image.builder import BuildOptions
from ovenproof.image.identity import LATEST
from ovenproof.image.pins import Pins, pinned
from ovenproof.image.remote import Registry
from ovenproof.image.sif.stored import Sif
from ovenproof.proof import evidence
from ovenproof.proof.evidence import Evidence
from ovenproof.proof.verdict import Verdict
from ovenproof.recipe.locked import locked
from ovenproof.recipe.schema import NamedRecipe, Recipe
from ovenproof.recipe.serving import Serve
from ovenproof.ship import registry, sbom
from ovenproof.ship.publish import Shipment, present, upload
from ovenproof.ship.record import Record, Upload
from ovenproof.ship.signing import Signer
from ovenproof.system.containers import ContainerTool
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say, shown, size
from ovenproof.system.project import Project
from ovenproof.workflows import build
from ovenproof.workflows.build import Built
from ovenproof.workflows.sif import existing_sif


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


@dataclass(frozen=True)
class Published:
    record: Record
    verdicts: tuple[Verdict, ...]
    wheels: list[str]


def publish(project: Project, named: NamedRecipe, tool: ContainerTool, options: PublishOptions) -> Published:
    """Nothing is built here: what goes out is what was tested."""
    outputs, built = project.outputs(named.name), build.existing(project, named, tool)
    if built is None:
        raise OvenproofError(
            f"{tool.name} has no image of {named.name} as the recipe now stands.",
            f"`smoke --recipe {named.name}` builds and tests it. Give both tasks the same --set.",
        )
    named = locked(named)
    with nullcontext() if options.dry else outputs.exclusively():
        pins = Pins.read(outputs.pins)
        shipment = _shipment(project, named, pins, built, tool, options)
        options.check_tools()
        if options.sbom:
            sbom.require_space(built.size_bytes)
        shared = wheel_sharing.shareable(named, pins, tool) if options.wheels else []
        with registry.opened(options.registry, tool.name) as client:
            record = present(client, shipment.record)
            if not options.dry:
                for each in shared:
                    if client.digest(each.reference(options.registry)) is None:
                        wheel_sharing.push(each, built.id, outputs, tool, options.registry, options.building)
                shipment = replace(shipment, record=record)
                record = upload(client, tool, shipment, options.signer, with_sbom=options.sbom)
                record.write(outputs.published)
    return Published(record, shipment.verdicts, [each.reference(options.registry) for each in shared])


def published_reference(project: Project, named: NamedRecipe) -> str | None:
    """HOST/PATH/NAME@sha256:... if the recipe was published as it is now. No network, and no Docker."""
    outputs = project.outputs(named.name)
    record = Record.read(outputs.published)
    target = identity.target(named, Pins.read(outputs.pins)) if record else None
    if record is None or target is None or record.key != target.key:
        return None
    if not record.image.proven:
        say(f"warning: {record.repository}:{record.key} was published with --unproven.")
    return f"{record.repository}@{record.image.digest}"


def _shipment(
    project: Project,
    named: NamedRecipe,
    pins: Pins,
    built: Built,
    tool: ContainerTool,
    options: PublishOptions,
) -> Shipment:
    reports, key = project.outputs(named.name).reports, built.tag.rpartition(":")[2]
    sif = _sif(project, named, built, tool.name, options.registry) if options.sif else None
    verdicts = [evidence.as_of_now(each, named.recipe) for each in evidence.read(reports)]
    of_image = evidence.of_image(verdicts, built.id)
    of_sif = evidence.of_sif(verdicts, sif.sha256) if sif else Evidence(())
    test = f"Run `smoke --recipe {named.name}"
    elsewhere = f"or copy the verdict.json of a bundle's job into {shown(reports)}/."
    _judge(f"The image {built.tag}", of_image, f"{test}`, {elsewhere}", options)
    if sif:
        remedy = f"{test} --runtime apptainer`, {elsewhere} --no-sif leaves the SIF out."
        _judge(shown(sif.path), of_sif, remedy, options)
    if of_image.proves and not of_image.covers_launch_of(named.recipe):
        say(
            f"warning: {built.tag} passed only with other flags, variables, questions or weights "
            f"than the recipe has now. {test}` with no --set to test those."
        )

    attached = (*of_image.verdicts, *(each for each in of_sif.verdicts if each not in of_image.verdicts))
    recipe = pinned(named.recipe, pins) or named.recipe
    refuse_secrets(recipe, attached)
    sif_tags = (f"{key}-sif", f"{LATEST}-sif")
    record = Record(
        recipe=named.name,
        key=key,
        repository=f"{options.registry}/{named.name}",
        image=Upload(id=built.id, proven=of_image.proves, tags=(key, LATEST)),
        sif=Upload(id=f"sha256:{sif.sha256}", proven=of_sif.proves, tags=sif_tags) if sif else None,
    )
    created = tool.api.images.get(built.id).attrs["Created"]
    return Shipment(record, _in_utc(created), sif.path if sif else None, _portable(recipe, named), attached)


def _sif(project: Project, named: NamedRecipe, built: Built, tool: str, to: Registry) -> Sif | None:
    sif = existing_sif(project, named)
    if sif is None or sif.image_id not in (None, built.id):
        say(f"This image has no SIF, so none is published. `sif --recipe {named.name}` makes one.")
        return None
    if not registry.takes_layer(to, sif.size_bytes):
        say(f"warning: the SIF is left out, since {to.host} takes no file of {size(sif.size_bytes)}.")
        return None
    if sif.image_id is None:
        say(
            "warning: the SIF was built from the definition, so its base and packages may differ from the "
            f"image's. `sif --recipe {named.name} --builder {tool}` converts the image itself."
        )
    return sif


def _judge(what: str, evidence: Evidence, remedy: str, options: PublishOptions) -> None:
    if evidence.proves:
        for each in evidence.failures:
            how = each.runtime + (f" with the profile {each.profile}" if each.profile else "")
            say(f"warning: {what} failed under {how}. That verdict is attached too.")
    elif options.unproven:
        say(f"warning: {what} {evidence.shortfall}. Its record will say that it is not proven.")
    else:
        raise OvenproofError(
            f"{what} {evidence.shortfall}, so nothing was published.",
            f"{remedy} --unproven publishes it anyway, and says so in its record.",
        )


def refuse_secrets(recipe: Recipe, verdicts: Sequence[Verdict]) -> None:
    """Whoever can pull the image can read the recipe and the verdicts beside it."""
    launches = {"the recipe": recipe.serve, **{f"the profile {k}": v for k, v in recipe.profiles.items()}}
    for each in verdicts:
        words = [part for word in each.command for part in word.split("=", word.startswith("--"))]
        args = {flag[2:]: value for flag, value in pairwise(words) if flag.startswith("--")}
        launches[f"the verdict of {each.finished}"] = Serve().model_copy(
            update={"env": each.env, "args": args}
        )
    found = [f"{each.place} in the recipe" for each in secrets.in_image(Case(recipe))]
    for where, serve in launches.items():
        case = Case(recipe.model_copy(update={"serve": serve}))
        found += [f"{each.place} in {where}" for each in secrets.in_launch(case)]
    if found:
        raise OvenproofError(
            f"{found[0]} looks like a secret, so nothing was published.",
            "Remove it, and `smoke` again. Pass keys through OVENPROOF_API_KEY and HF_TOKEN.",
        )


def _portable(recipe: Recipe, named: NamedRecipe) -> dict[str, object]:
    """Local files are named from the recipe's folder, as they are in a recipe."""

    def spelled(value: object) -> str:
        return os.path.relpath(value, named.path.parent) if isinstance(value, Path) else str(value)

    written = json.loads(json.dumps(recipe.model_dump(exclude_defaults=True), default=spelled))
    return {"version": recipe.version, **written}


def _in_utc(timestamp: str) -> str:
    """In the form of a verdict's dates, so that the two can be compared as text."""
    return f"{datetime.fromisoformat(timestamp).astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
