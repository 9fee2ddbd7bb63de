"""The task that judges recipes before anything is built or queued."""

from dataclasses import asdict
from typing import Annotated

from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import print_json
from ovenproof.tasks import flags
from ovenproof.tasks.decorator import Call, Flag, task


@task("check", runs_dry=True)
def check(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    profile: flags.Profile = None,
    model: flags.Model = None,
    site: flags.Site = None,
    gpu: Annotated[str | None, Flag("TYPE of the target's GPUs, such as a100-80gb.")] = None,
    gpus: Annotated[int | None, Flag("NUMBER of GPUs there are. By default, as many as it takes.")] = None,
    driver: Annotated[str | None, Flag("VERSION of the target's NVIDIA driver, such as 570.124.06.")] = None,
    json: flags.Json = False,
) -> int:
    """Will it build, start and fit? Checks one recipe, or every recipe and profile."""
    from ovenproof.models.model import with_model
    from ovenproof.recipe import selection
    from ovenproof.recipe.site import load_site
    from ovenproof.workflows.check import Wanted, check_all, check_one

    wanted = Wanted(load_site(call.project, site) if site else None, gpu, gpus, driver)
    if recipe:
        named = with_model(selection.one(call.project, recipe, set_, profile), model)
        results = {named.name: check_one(call.project, named, wanted)}
    elif profile:
        raise OvenproofError("A profile belongs to one recipe.", "Add --recipe, or leave out --profile.")
    else:
        results = check_all(call.project, set_, model, wanted)
    rows = [asdict(each) | {"recipe": name} for name, findings in results.items() for each in findings]
    if json:
        print_json({"findings": rows})
    else:
        for name, findings in results.items():
            severities = [each.severity for each in findings]
            counts = {word: severities.count(word) for word in ("error", "warning")}
            tally = ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items() if n)
            print(f"{name}: {tally or 'ok'}", *findings, sep="\n  ")
    return any(row["severity"] == "error" for row in rows)
