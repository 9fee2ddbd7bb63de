"""Tasks that read and write recipes and need no engine."""

from pathlib import Path
from typing import Annotated

from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import print_json, print_table, say, shown
from ovenproof.tasks import flags
from ovenproof.tasks.decorator import Call, Flag, task


@task("list", runs_dry=True)
def list_(call: Call, json: flags.Json = False) -> int:
    """List the recipes."""
    from ovenproof.recipe import selection

    recipes, errors = selection.loadable(call.project)
    rows = [selection.summary(each) for each in recipes]
    if json:
        print_json(rows)
    else:
        columns = ("name", "accelerator", "engine", "description")
        print_table([each.upper() for each in columns], [[str(row[key]) for key in columns] for row in rows])
    for error in errors.values():
        say(f"error: {error}")
    return bool(errors)


@task("show", runs_dry=True)
def show(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    profile: flags.Profile = None,
    json: flags.Json = False,
) -> None:
    """Print one recipe, with inheritance, the profile and --set applied."""
    from ovenproof.recipe import export, selection

    resolved = selection.one(call.project, recipe, set_, profile).recipe
    if json:
        print_json(resolved.model_dump(mode="json"))
    else:
        print(export.as_yaml(resolved), end="")


@task("init")
def init(
    call: Call,
    recipe: Annotated[str, Flag("NAME or PATH of the new recipe.", short="r")] = "my-recipe",
    extends: Annotated[str, Flag("NAME of the recipe to start from.")] = "vllm-openai",
) -> None:
    """Write a starter recipe."""
    from ovenproof.recipe.starter import write_starter

    path = write_starter(call.project, recipe, extends)
    say(f"Wrote {shown(path)}. Edit it, then run `smoke --recipe {recipe}`.")


@task("schema", runs_dry=True)
def schema(call: Call, json: flags.Json = False) -> None:
    """Print the JSON Schema of a recipe."""
    from ovenproof.recipe import export

    print_json(export.json_schema())


@task("render", runs_dry=True)
def render(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    out: Annotated[str | None, Flag("FOLDER to write to, in place of dockerfiles/.")] = None,
    check: Annotated[bool, Flag("Write nothing, and fail if the files differ from the recipes.")] = False,
    json: flags.Json = False,
) -> None:
    """Write the Dockerfile and Singularity.def of one recipe, or of all."""
    from ovenproof.workflows.render import render_recipes

    results = render_recipes(
        call.project, recipe, set_, Path(out) if out else None, write=not (check or call.dry)
    )
    if json:
        print_json(
            [{"name": each.name, "folder": str(each.folder), "changed": each.changed} for each in results]
        )
    else:
        for each in results:
            change = f"differs in {', '.join(each.changed)}" if check or call.dry else "written"
            print(f"{shown(each.folder)}: {change if each.changed else 'current'}")
    if check and any(each.changed for each in results):
        raise OvenproofError(
            "The rendered files differ from the recipes.", "Run `render`, and commit the result."
        )
