"""The steps that give a source the compiled libraries of a release, where they fit."""

import json
from dataclasses import replace
from shlex import quote

from ovenproof.engines import server_of
from ovenproof.render.files import native_command
from ovenproof.render.installs import DOWNLOAD, KEPT, Installer, uv
from ovenproof.render.steps import STEP_MARKER, Run, Step

RELEASE = "/release"
"""The folder with the release's wheel and source archive."""
MUST_COMPILE = "/must-compile"
"""It says why the release's libraries do not fit. The steps of the compile run only if it exists."""


def fetch_release(name: str, installer: Installer) -> Run:
    release = quote(str(installer.recipe.sources[name].precompiled))
    pin = installer.lock.sources.get(name)
    locked = pin.release if pin else ()
    kept = installer.kept(f"release-{name}", [each.file for each in locked])
    downloads = [
        f"{DOWNLOAD} {RELEASE} {form} {release} >/dev/null" for form in ("--only-binary", "--no-binary")
    ]
    return uv(
        f"Fetch the release of {name}",
        *([f"cp -R {KEPT} {RELEASE}"] if kept else downloads),
        *(f"echo {each.sha256} {RELEASE}/{each.file} | sha256sum --check" for each in locked),
        borrows=kept,
    )


def reuse(name: str, installer: Installer, *, source: str, wheels: str) -> list[Step]:
    """Return the steps that make the wheel without a compile, or else write MUST_COMPILE."""
    recipe = installer.recipe
    settings = {
        "name": name,
        "source": source,
        "release": RELEASE,
        "leave_out": recipe.sources[name].leave_out,
        "archs": recipe.accelerator.archs,
        "kernels": server_of(recipe).kernel_libraries,
        "wheels": wheels,
        "reason_file": MUST_COMPILE,
        "marker": STEP_MARKER,
    }
    command = native_command("precompiled", json.dumps(settings))
    return [
        installer.files.native("precompiled", "release", "library"),
        Run(f"Compare {name} with its release", (command,), uses_network=False),
    ]


def only_if_it_must_compile(step: Step) -> Step:
    return replace(step, only_if=MUST_COMPILE) if isinstance(step, Run) else step
