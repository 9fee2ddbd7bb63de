"""Packages that a recipe installs, and that contradict it or each other."""

from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.version import Version

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.fixes import replaced_list, sets
from ovenproof.advice.findings import Finding
from ovenproof.recipe import images
from ovenproof.recipe.values import package_name
from ovenproof.render.installs import TRITONS


def engine_version(case: Case) -> Iterator[Finding]:
    declared = case.engine.version
    for key, version in images.engine_versions(case.recipe).items():
        if declared and Version(Version(declared).base_version) != Version(Version(version).base_version):
            yield Finding(
                "engine-version-mismatch",
                "warning",
                f"engine.version says {declared} and `{key}` says {version}. A build ends by comparing them.",
                sets({"engine.version": version}),
                "engine.version",
            )
            return


def unrelated_triton_kernels(case: Case, replacement: str = "") -> Iterator[Finding]:
    for requirement in case.recipe.pip:
        if package_name(requirement) == "triton-kernels" and not Requirement(requirement).url:
            yield Finding(
                "triton-kernels-unrelated",
                "error",
                "PyPI's triton-kernels is another project with the same import name. The one that "
                "gpt-oss needs is in Triton's repository, and vLLM has it from 0.12.0.",
                f"{_without(case, requirement)} {replacement}".strip(),
                "pip",
            )


def tritons(case: Case) -> Iterator[Finding]:
    recipe = case.recipe
    from_pip = {package_name(each): each for each in recipe.pip if package_name(each) in TRITONS}
    names = list(dict.fromkeys([*(name for name in recipe.sources if name in TRITONS), *from_pip]))
    if len(names) > 1:
        kept = names[0] if names[0] in recipe.sources else min(names, key=TRITONS.index)
        dropped = sets({f"sources.{name}": None for name in names if name in recipe.sources and name != kept})
        yield Finding(
            "two-tritons",
            "error",
            f"{' and '.join(names)} install the same module, and overwrite each other.",
            f"{_without(case, *(each for name, each in from_pip.items() if name != kept))} {dropped}".strip(),
            "pip",
        )


def _without(case: Case, *unwanted: str) -> str:
    return replaced_list(
        "pip", [requirement for requirement in case.recipe.pip if requirement not in unwanted]
    )
