"""Things that a build fetches, and that move or vanish."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from shlex import join

from packaging.requirements import Requirement
from pydantic import JsonValue

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.fixes import sets
from ovenproof.advice.check.tables import table
from ovenproof.advice.findings import Finding
from ovenproof.recipe.lock import PACKAGES

COMMIT = re.compile(r"[0-9a-f]{7,40}")
PIP_REPOSITORY = re.compile(r"git\+(?P<url>[^@#]+)(@(?P<ref>[^#]+))?(?P<rest>#.*)?")


def nightlies(case: Case) -> Iterator[Finding]:
    recipe = case.recipe
    for pin in recipe.pip:
        if expiry := _expiry(case, pin):
            yield _gone(f"{pin} {expiry}", sets({"pip": [Requirement(pin).name]}), "pip")
    if not (torch := recipe.torch) or torch.mirror:
        return
    companions: list[JsonValue] = [Requirement(each).name for each in torch.companions]
    stable = sets({"torch": {"channel": "stable", "companions": companions}})
    cuda = ".".join((recipe.accelerator.version or "").split(".")[:2]) if case.kind == "cuda" else ""
    if torch.channel == "nightly" and (row := table("toolkits")["stopped_nightlies"].get(cuda)):
        cause = f"The CUDA {cuda} nightlies stopped on {row['last']}, so this gives a stale torch or none."
        yield Finding("nightly-torch-gone", "warning", cause, stable, "torch.channel")
    elif expiry := _expiry(case, " ".join([torch.version or "", *torch.companions])):
        yield _gone(f"torch {torch.version or 'with these companions'} {expiry}", stable, "torch")


def _expiry(case: Case, text: str) -> str | None:
    with suppress(ValueError):
        for digits in re.findall(r"\.dev(20\d{6})", text):
            end = date.fromisoformat(digits) + timedelta(table("toolkits")["nightly_lifetime"]["days"])
            return f"is a nightly, which {'left' if end < case.today else 'leaves'} its index around {end}"
    return None


def _gone(cause: str, fix: str, place: str) -> Finding:
    return Finding(
        "nightly-torch-gone",
        "warning",
        f"{cause}. `lock --keep DIR` keeps a wheel that is still there.",
        fix,
        place,
    )


def unpinned(case: Case) -> Iterator[Finding]:
    for name, source in case.recipe.sources.items():
        if source.git and name not in case.lock.sources and not COMMIT.fullmatch(source.ref):
            place = f"sources.{name}.ref"
            yield _moving(name, source.ref, f'--set "{place}={_commit_of(source.git, source.ref)}"', place)
    if PACKAGES in case.lock.installs:
        return
    for each in map(Requirement, case.recipe.pip):
        if (found := PIP_REPOSITORY.fullmatch(each.url or "")) and not COMMIT.fullmatch(found["ref"] or ""):
            ref = found["ref"] or "HEAD"
            name = each.name + (f"[{','.join(sorted(each.extras))}]" if each.extras else "")
            before, after = join([f"pip={name} @ git+{found['url']}@"]), join(filter(None, [found["rest"]]))
            yield _moving(each.name, ref, f'--set {before}"{_commit_of(found["url"], ref)}"{after}', "pip")


def _commit_of(url: str, ref: str) -> str:
    """Shell that asks the repository, since `check` itself uses no network."""
    return f"$({join(['git', 'ls-remote', url, ref])} | head -c 40)"


def _moving(name: str, ref: str, fix: str, place: str) -> Finding:
    message = f"{name} follows {ref}, so a later build may get other code. Name a commit, or run `lock`."
    return Finding("source-unpinned", "warning", message, fix, place)
