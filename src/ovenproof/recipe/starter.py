"""A first recipe for a new project."""

import json
from pathlib import Path

from ovenproof.recipe import catalogue, export
from ovenproof.recipe.load import image_name
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import shown
from ovenproof.system.project import Project, write_text

SCHEMA_FILE = "schema.json"
STARTER = """\
# yaml-language-server: $schema={schema}
# `ovenproof show --recipe {name}` prints all that this recipe inherits.
description: {description}
extends: {parent}

# What goes into the image. A change here rebuilds from that layer on.
apt: []
pip: []
env: {{}}

# How the image is served. A change here rebuilds nothing.
serve:
  # model: openai/gpt-oss-20b
  args: {{}}  # such as {{max-model-len: 8192}}

# Named changes to `serve`, for --profile.
profiles:
  short: {{args: {{max-model-len: 512}}}}
"""


def write_starter(project: Project, reference: str, parent: str) -> Path:
    path = Path(reference) if catalogue.is_path(reference) else project.root / "recipes" / f"{reference}.yaml"
    image_name(path.stem)
    if path.name.startswith(catalogue.FRAGMENT_PREFIX):
        raise OvenproofError(f"{path.name} would be a fragment, which is not built.", "Leave out the `_`.")
    if any(each.exists() for each in (path, *map(path.with_suffix, catalogue.SUFFIXES))):
        raise OvenproofError(f"{shown(path)} exists already.", "Choose another name with --recipe.")
    found = catalogue.find(parent, project.recipe_folders, start=Path.cwd())
    text = STARTER.format(
        schema=SCHEMA_FILE,
        name=reference,
        description=json.dumps(f"{found.stem}, with changes of our own", ensure_ascii=False),
        parent=json.dumps(str(found) if catalogue.is_path(parent) else parent, ensure_ascii=False),
    )
    write_text(path, text)
    if not path.with_name(SCHEMA_FILE).exists():
        write_text(path.with_name(SCHEMA_FILE), json.dumps(export.json_schema(), indent=2) + "\n")
    return path.resolve()
