"""Building several recipes side by side."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from threading import Lock

from ovenproof.image.builder import BuildOptions
from ovenproof.image.pins import Pins
from ovenproof.recipe.schema import NamedRecipe
from ovenproof.system import host, process
from ovenproof.system.containers import ContainerTool
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import labelled, say
from ovenproof.system.project import Project
from ovenproof.workflows.build import Built, Failed, ensure, existing, resolve

MIB_PER_BUILD = 4096


def ensure_each(
    project: Project, recipes: Sequence[NamedRecipe], tool: ContainerTool, options: BuildOptions
) -> list[Built | Failed]:
    """BuildKit runs a step that two builds share only once. Podman would run it twice, so it takes turns."""
    here = host.this_host()
    workers = max(1, min(here.cores, here.memory_mib // MIB_PER_BUILD)) if tool.name == "docker" else 1
    # Recipes share bases, which must not be fetched twice; and a compile sizes its jobs from all free memory.
    resolving, compiling = Lock(), Lock()

    def one(named: NamedRecipe) -> Built | Failed:
        with labelled(named.name):
            try:
                pins: Pins | None = None
                if options.fresh or existing(project, named, tool) is None:
                    with resolving:
                        pins = resolve(project, named, tool, fresh=options.fresh)
                with compiling if named.recipe.sources else nullcontext():
                    return ensure(project, named, tool, options, pins)
            except OvenproofError as error:
                say(f"error: {error}")
                return Failed(named.name, str(error))

    with ThreadPoolExecutor(workers) as pool:
        futures = [pool.submit(one, named) for named in recipes]
        try:
            return [future.result() for future in futures]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            while not all(future.done() for future in futures):  # Only after a signal.
                process.stop_running()
                time.sleep(0.1)
