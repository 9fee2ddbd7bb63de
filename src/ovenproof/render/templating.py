"""The Jinja environment. Users' text goes in as values, and is never read as a template."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from shlex import join, quote

import jinja2

from ovenproof.recipe.values import DEBOOTSTRAP
from ovenproof.render.steps import STEP_MARKER, Copy, Env, LibraryFolder, Plan, Prepend, Run

TEMPLATES = Path(__file__).with_name("templates")
BOOTSTRAP_OPTIONS = ("--variant=minbase", "--include=ca-certificates")


def render(template: str, plan: Plan, filters: dict[str, Callable[..., object]], **values: object) -> str:
    images = dict.fromkeys(stage.image for stage in (plan.final, *plan.helpers))
    suites = [image.removeprefix(DEBOOTSTRAP) for image in images if image.startswith(DEBOOTSTRAP)]
    return _compiled(template, **filters).render(
        plan=plan, suites=suites, bootstrap=join(["mmdebstrap", *BOOTSTRAP_OPTIONS]), **values
    )


@cache
def _compiled(template: str, **filters: Callable[..., object]) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(filters, quote=quote, words=join, announcement=_announcement)
    for kind in (Run, Copy, Env, LibraryFolder, Prepend):
        environment.tests[kind.__name__.lower()] = lambda step, kind=kind: isinstance(step, kind)
    return environment.get_template(template)


def _announcement(step: Run) -> str:
    return f'echo "{STEP_MARKER}{step.title}"'
