"""The places on this machine where a server can run: Docker or Podman, and Apptainer."""

import os
import shlex
import shutil
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ovenproof.image import identity
from ovenproof.image.builder import BuildOptions
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.render.plan import RECIPE_LABEL
from ovenproof.run import apptainer
from ovenproof.run.container import ContainerRun, cache_volume, gpu_selection
from ovenproof.run.launch import API_KEY, Invocation, Launch, api_key
from ovenproof.system import containers
from ovenproof.system.apptainer import APPTAINER, PROGRAMS
from ovenproof.system.containers import ContainerTool
from ovenproof.system.errors import OvenproofError, suggest
from ovenproof.system.project import Project
from ovenproof.workflows import build, sif

RUNTIMES = (*containers.TOOLS, APPTAINER)


@dataclass(frozen=True)
class Artifact:
    location: str
    """An image's tag, or a SIF's path."""
    image_id: str | None
    sif_sha256: str | None = None


class Runtime(Protocol):
    @property
    def name(self) -> str: ...

    def is_built(self, named: NamedRecipe) -> bool: ...

    def ensure(self, named: NamedRecipe, options: BuildOptions) -> Artifact: ...

    def serving(
        self, artifact: Artifact, launch: Launch, host: str, port: int
    ) -> AbstractContextManager[Invocation]: ...

    def isolated(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        """Run `command` in the server's place, with no network and empty caches."""

    def client(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        """Run `command` on the host's network."""


@contextmanager
def opened(project: Project, name: str | None) -> Iterator[Runtime]:
    if _wants_apptainer(name):
        yield _Apptainer(project)
    else:
        with containers.connect(name) as tool:
            tool.remove_abandoned_containers()
            yield _Containers(project, tool)


def printed_command(project: Project, name: str | None, launch: Launch, host: str, port: int) -> str:
    """What `serve` would run. It touches no container tool, so it names the image by its moving tag."""
    if _wants_apptainer(name):
        return apptainer.script(
            launch, project.outputs(launch.recipe).sif, launch.command(host, port), isolated=False
        )
    image = f"{identity.repository(launch.recipe)}:{identity.LATEST}"
    variable = launch.server.api_key_variable
    # If the image is not built, its name must not be looked up on Docker Hub, where it is anyone's.
    run = ContainerRun(containers.likely(name), image, launch, _passed_on(launch), ["--pull=never"])
    command = run.serving(host, port)
    key = f'{variable}="${API_KEY}" ' if variable and os.environ.get(API_KEY) else ""
    return f"{key}{shlex.join(command)}\n"


def _wants_apptainer(name: str | None) -> bool:
    if name not in (None, *RUNTIMES, *PROGRAMS):
        raise OvenproofError(f"'{name}' is not a runtime.", suggest(str(name), RUNTIMES))
    if name is None and not any(map(shutil.which, containers.TOOLS)):
        return any(map(shutil.which, PROGRAMS))
    return name in PROGRAMS


def _secrets(launch: Launch) -> dict[str, str]:
    key = api_key(launch.server)
    return {launch.server.api_key_variable: key} if key and launch.server.api_key_variable else {}


def _passed_on(launch: Launch) -> list[str]:
    token = ["HF_TOKEN"] if launch.weights is None and os.environ.get("HF_TOKEN") else []
    return [*_secrets(launch), *token, *gpu_selection(launch, os.environ)]


@dataclass(frozen=True)
class _Containers:
    project: Project
    tool: ContainerTool

    @property
    def name(self) -> str:
        return self.tool.name

    def is_built(self, named: NamedRecipe) -> bool:
        return build.existing(self.project, named, self.tool) is not None

    def ensure(self, named: NamedRecipe, options: BuildOptions) -> Artifact:
        built = build.ensure(self.project, named, self.tool, options)
        return Artifact(built.tag, built.id)

    def serving(
        self, artifact: Artifact, launch: Launch, host: str, port: int
    ) -> AbstractContextManager[Invocation]:
        volume = cache_volume(launch.recipe)
        if volume not in (each.name for each in self.tool.api.volumes.list()):
            self.tool.api.volumes.create(volume, labels={RECIPE_LABEL: launch.recipe})
        return self._running(artifact, launch, lambda run: run.serving(host, port))

    def isolated(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        return self._running(artifact, launch, lambda run: run.isolated(command))

    def client(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        return self._running(artifact, launch, lambda run: run.client(command))

    @contextmanager
    def _running(
        self, artifact: Artifact, launch: Launch, spell: Callable[[ContainerRun], list[str]]
    ) -> Iterator[Invocation]:
        name = f"ovenproof-{launch.recipe}-{uuid.uuid4().hex[:8]}"
        own = ["--name", name, *(f"--label={key}={value}" for key, value in containers.owner_label().items())]
        # By id: a tag could be moved between the build and the run, and the verdict names the id.
        run = ContainerRun(self.name, str(artifact.image_id), launch, _passed_on(launch), own)
        try:
            yield Invocation(spell(run), _secrets(launch))
        finally:
            self.tool.remove_container(name)


@dataclass(frozen=True)
class _Apptainer:
    project: Project
    name: str = APPTAINER

    def is_built(self, named: NamedRecipe) -> bool:
        return sif.existing_sif(self.project, named) is not None

    def ensure(self, named: NamedRecipe, options: BuildOptions) -> Artifact:
        made = sif.ensure_sif(self.project, named, options)
        return Artifact(str(made.path), made.image_id, made.sha256)

    def serving(
        self, artifact: Artifact, launch: Launch, host: str, port: int
    ) -> AbstractContextManager[Invocation]:
        return self._running(artifact, launch, launch.command(host, port), isolated=False)

    def isolated(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        return self._running(artifact, launch, command, isolated=True)

    def client(
        self, artifact: Artifact, launch: Launch, command: Sequence[str]
    ) -> AbstractContextManager[Invocation]:
        return self._running(artifact, launch, command, isolated=False)

    def _running(
        self, artifact: Artifact, launch: Launch, command: Sequence[str], *, isolated: bool
    ) -> AbstractContextManager[Invocation]:
        sif.require_unchanged(self.project.outputs(launch.recipe), artifact.sif_sha256)
        script = apptainer.script(launch, Path(artifact.location), command, isolated=isolated, owned=True)
        return nullcontext(Invocation(["bash", "-c", script, "ovenproof-launch"], _secrets(launch)))
