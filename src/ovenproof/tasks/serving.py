"""Tasks that run a server on this machine."""

from pathlib import Path
from typing import Annotated

from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import print_json
from ovenproof.tasks import flags
from ovenproof.tasks.decorator import Call, Flag, task


@task("fetch")
def fetch(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    profile: flags.Profile = None,
    model: flags.Model = None,
    out: Annotated[str | None, Flag("FOLDER to download into, in place of the Hugging Face cache.")] = None,
    json: flags.Json = False,
) -> None:
    """Download a recipe's model, or the one that --model names, and print its folder."""
    from ovenproof.models import download
    from ovenproof.models.model import choose
    from ovenproof.recipe import selection
    from ovenproof.recipe.serving import Serve

    serve = (
        Serve() if model and not recipe else selection.one(call.project, recipe, set_, profile).recipe.serve
    )
    serve = choose(serve, model) if model else serve
    folder = download.fetch(serve, Path(out).resolve() if out else None)
    if json:
        print_json({"model": serve.model, "revision": serve.revision, "folder": str(folder)})
    else:
        print(folder)


@task("serve", runs_dry=True, takes_words=True)
def serve(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    profile: flags.Profile = None,
    model: flags.Model = None,
    site: flags.Site = None,
    runtime: flags.Runtime = None,
    host: Annotated[str, Flag("ADDRESS to publish on. By default 127.0.0.1.")] = "127.0.0.1",
    port: Annotated[int, Flag("PORT to publish on. By default 8000.")] = 8000,
    print_command: Annotated[bool, Flag("Print the shell command, and run nothing.")] = False,
    host_network: flags.HostNetwork = False,
    force: flags.Force = False,
    json: flags.Json = False,
) -> None:
    """Serve a model, building and downloading first if need be. Words after `--` go to the server."""
    from ovenproof.image.builder import BuildOptions
    from ovenproof.workflows import serve as workflow
    from ovenproof.workflows.request import Request

    request = Request(call.project, set_, profile, model, site, force)
    if print_command or call.dry:
        command = workflow.printed_command(request, recipe, runtime, host, port, call.words)
        if json:
            print_json({"command": command})
        else:
            print(command, end="")
    else:
        workflow.serve(
            request,
            recipe,
            runtime,
            host,
            port,
            call.words,
            BuildOptions(host_network=host_network, force=force),
        )


@task("smoke")
def smoke(
    call: Call,
    recipe: flags.Recipe = None,
    set_: flags.Set = (),
    profile: flags.Profile = None,
    model: flags.Model = None,
    site: flags.Site = None,
    runtime: flags.Runtime = None,
    all_: Annotated[bool, Flag("Build and test every recipe that fits this host.")] = False,
    canary: Annotated[bool, Flag("Prove the image's kernels with a tiny model, made on the spot.")] = False,
    url: Annotated[str | None, Flag("URL of a running server to test, with or without /v1.")] = None,
    wait: Annotated[int, Flag("SECONDS to wait for the server at --url to come up.")] = 0,
    host_network: flags.HostNetwork = False,
    force: flags.Force = False,
    json: flags.Json = False,
) -> int:
    """Serve a model with no network, and check its answers. Bare, test every built recipe that fits."""
    from ovenproof.image.builder import BuildOptions
    from ovenproof.workflows import smoke as workflow
    from ovenproof.workflows.request import Request

    if all_ and (recipe or url):
        raise OvenproofError(
            f"--all and {'--recipe' if recipe else '--url'} contradict each other.", "Give one."
        )
    if canary and url:
        raise OvenproofError("--canary starts a server of its own, so it cannot test --url.", "Give one.")
    request, options = (
        Request(call.project, set_, profile, model, site, force),
        BuildOptions(host_network=host_network, force=force),
    )
    if url:
        outcome = workflow.smoke_url(request, recipe, url, wait)
    elif recipe:
        outcome = workflow.smoke_one(request, recipe, runtime, options, with_canary=canary)
    else:
        outcome = workflow.smoke_each(request, runtime, options, build=all_, with_canary=canary)
    if json:
        verdicts = [each.model_dump() for each in outcome.verdicts]
        print_json(
            {
                "passed": outcome.passed,
                "verdicts": verdicts,
                "skipped": outcome.skipped,
                "errors": outcome.errors,
            }
        )
    else:
        for verdict in outcome.verdicts:
            print(verdict)
    return not outcome.passed
