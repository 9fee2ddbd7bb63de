"""Small images for the tests of SIF files, and text that is hard to carry."""

import random
from contextlib import contextmanager

from support.programs import output

_PIECES = [
    "'",
    '"',
    "$",
    "`",
    "\\",
    ",",
    "%",
    "{{",
    "}}",
    "{",
    "#",
    " ",
    "\t",
    "=",
    "é",
    "x",
    "$(id)",
    "!",
    "*",
]
_random = random.Random(3)
AWKWARD = [
    '{"method": "ngram", "tokens": [1, 2]}',
    "it's $HOME, ${X:-y}, $(id) and `id`",
    "{{ word }} {{word}} {{{ x }}} %post 100% %s",
    " a=b,c=d # \\n \\",
    "",
    *("".join(_random.choices(_PIECES, k=12)) for _ in range(40)),
]
AWKWARD_VARIABLES = {f"TEXT_{number}": text for number, text in enumerate(AWKWARD)}


def variables(printed):
    """The output of `env -0`, without what names the runtime, the file or the caller's folder."""
    found = dict(each.split("=", 1) for each in printed.split("\0")[:-1])
    return {name: value for name, value in found.items() if not name.startswith(("APPTAINER", "SINGULARITY"))}


@contextmanager
def removing_images(tool, repository):
    try:
        yield
    finally:
        listing = output(tool, "images", "--format", "{{.Repository}}:{{.Tag}}").split()
        if tags := [each for each in listing if each.removeprefix("localhost/").startswith(f"{repository}:")]:
            output(tool, "rmi", "--force", *tags)
