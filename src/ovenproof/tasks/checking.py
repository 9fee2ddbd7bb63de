"""The task that judges recipes before anything is built or queued."""

from dataclasses import asdict
from typing import Annotated

from ovenproof.system.output import print_json
from ovenproof.tasks import flags
from ovenproof.tasks.decorator import Call, Flag, task


@task("check", runs_dry=True)
def check(
    call: Call,
    launching: flags.Launching,
    gpu: Annotated[str | None, Flag("TYPE of the target's GPUs, such as a100-80gb.")] = None,
    gpus: Annotated[int | None, Flag("NUMBER of GPUs there are. By default, as many as it takes.")] = None,
    driver: Annotated[str | None, Flag("VERSION of the target's NVIDIA driver, such as 570.124.06.")] = None,
    json: flags.Json = False,
) -> int:
    """Will it build, start and fit? Checks one recipe, or every recipe and profile."""
    from ovenproof.advice.cases import Wanted
    from ovenproof.advice.judge import NOT_JUDGED
    from ovenproof.workflows.check import check_all, check_one

    choices = launching.choices(call)
    wanted = Wanted(choices.site, gpu, gpus, driver)
    if launching.recipe:
        resolved = choices.resolve(launching.recipe)
        results = {resolved.name: check_one(call.project, resolved, wanted)}
    else:
        results = check_all(choices, wanted)
    rows = [asdict(each) | {"recipe": name} for name, findings in results.items() for each in findings]
    if json:
        print_json({"findings": rows})
    else:
        for name, findings in results.items():
            severities = [each.severity for each in findings]
            counts = {word: severities.count(word) for word in ("error", "warning")}
            tally = ", ".join(f"{n} {word}{'s' * (n > 1)}" for word, n in counts.items() if n)
            unjudged = any(finding.id == NOT_JUDGED for finding in results[name.partition(" --profile")[0]])
            print(f"{name}: {tally or ('not judged' if unjudged else 'ok')}", *findings, sep="\n  ")
    return any(row["severity"] == "error" for row in rows)
