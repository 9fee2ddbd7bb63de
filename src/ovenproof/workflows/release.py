"""What a CI system runs: which recipes go to which runner, and one recipe from resolving to publishing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from ovenproof.advice.check.images import kind_of
from ovenproof.image import identity
from ovenproof.image.pins import references
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.ship import registry
from ovenproof.system import apptainer, containers
from ovenproof.system.apptainer import APPTAINER
from ovenproof.system.errors import OvenproofError, suggest
from ovenproof.system.output import say
from ovenproof.workflows import build, smoke
from ovenproof.workflows.publish import Published, PublishOptions, publish, refuse_secrets
from ovenproof.workflows.request import Request
from ovenproof.workflows.sif import ensure_sif

KINDS = ("cpu", "cuda", "rocm")


@dataclass(frozen=True)
class MatrixEntry:
    recipe: str
    kind: str
    runner: tuple[str, ...]
    """The labels that a machine must have."""


@dataclass(frozen=True)
class Matrix:
    jobs: list[MatrixEntry]
    left_out: dict[str, str]
    """Why a recipe cannot be proven, and so is not published."""


def runners(text: str, recipe_names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """From `cpu=LABEL cuda=LABEL,LABEL RECIPE=LABEL`. With no label, there is no such runner."""
    found, known = {}, [*KINDS, *recipe_names]
    for word in text.split():
        name, equals, labels = word.partition("=")
        if not equals:
            raise OvenproofError(
                f"'{word}' in --runners has no `=`.",
                "Write KIND=LABEL,LABEL or RECIPE=LABEL, with no spaces.",
            )
        if name not in known:
            raise OvenproofError(f"'{name}' in --runners is no accelerator or recipe.", suggest(name, known))
        found[name] = tuple(filter(None, labels.split(",")))
    return found


def matrix(recipes: Sequence[NamedRecipe], labels: Mapping[str, tuple[str, ...]], *, moving: bool) -> Matrix:
    result = Matrix([], {})
    for named in recipes:
        if moving and not references(named.recipe):
            continue
        kind = kind_of(named.recipe)
        runner = labels.get(named.name, labels.get(kind, ()))
        if not named.recipe.serve.model:
            result.left_out[named.name] = "it names no model to be tested with"
        elif not runner:
            result.left_out[named.name] = f"no {kind} runner is named to test it on"
        else:
            result.jobs.append(MatrixEntry(named.name, kind, runner))
    return result


def release(
    request: Request, reference: str | None, builder: str | None, options: PublishOptions
) -> Published | str:
    """What was published; or the image's reference, if the registry has its build key already."""
    named, project = request.recipe(reference), request.project
    # All that can fail in a second comes before the hour of compiling.
    request.check(named, on_this_host=True)
    refuse_secrets(named.recipe, [])
    options.check_tools()
    if options.sif:
        apptainer.require()
    with containers.connect(builder) as tool, registry.opened(options.registry, tool.name) as client:
        repository = f"{options.registry}/{named.name}"
        latest = client.digest(f"{repository}:{identity.LATEST}")
        pins = build.resolve(project, named, tool, fresh=options.building.fresh)
        target = identity.target(named, pins)
        assert target
        if digest := client.digest(f"{repository}:{target.key}"):
            if latest != digest:  # An old commit's job that is run again must not move it back.
                say(
                    f"warning: `latest` does not name this build, and is left as it is. To move it: "
                    f"`oras tag {repository}:{target.key} latest`, and for a SIF "
                    f"`oras tag {repository}:{target.key}-sif latest-sif`."
                )
            return f"{repository}:{target.key}@{digest}"

        building = replace(options.building, fresh=False, wheels=options.registry if options.wheels else None)
        build.ensure(project, named, tool, building, resolved=pins)
        for runtime in [tool.name, *([APPTAINER] if options.sif else [])]:
            if runtime == APPTAINER:
                ensure_sif(project, named, building, builder=tool.name)
            (verdict,) = smoke.smoke_one(request, str(named.path), runtime, building).verdicts
            say(str(verdict))
            if not verdict.passed:
                raise OvenproofError(
                    f"{named.name} failed its smoke test under {runtime}, so nothing was published.",
                    "The verdict and the log are named above.",
                )
        return publish(project, named, tool, replace(options, building=building))
