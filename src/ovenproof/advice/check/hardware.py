"""The image against the cards and their driver. An empty fix means that it takes another image or machine."""

import re
from collections.abc import Iterator, Sequence

from packaging.version import Version

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.fixes import OtherHardware, sets
from ovenproof.advice.check.tables import table, within
from ovenproof.advice.findings import Finding
from ovenproof.recipe import images
from ovenproof.recipe.site import node_count

VENDORS = {"cuda": "NVIDIA", "rocm": "AMD"}
TOOLKITS = {"cuda": "CUDA", "rocm": "ROCm"}


def cards(case: Case) -> Iterator[Finding]:
    accelerator, gpu = case.recipe.accelerator, case.target.gpu
    if case.kind != accelerator.kind:
        message = f"The base is for {VENDORS[case.kind]} GPUs, but without accelerator.kind it gets none."
        yield Finding(
            "accelerator-unset", "warning", message, sets({"accelerator.kind": case.kind}), "accelerator"
        )
    if case.kind == "cpu":
        return
    if case.target.count == 0:
        yield Finding(
            "gpu-not-visible", "error", f"It needs an {VENDORS[case.kind]} GPU, and this host has none."
        )
    elif gpu and gpu.kind != case.kind:
        message = f"The image is for {VENDORS[case.kind]} GPUs, and {gpu.name} is {VENDORS[gpu.kind]}'s."
        yield Finding("gpu-vendor-mismatch", "error", message, place="accelerator.kind")
    elif gpu and (limit := _toolkit_limit(case, gpu.arch)):
        yield Finding("no-kernel-for-gpu", "error", f"{gpu.name} is out of reach: {limit}.", place="base")
    elif gpu and accelerator.archs and not runs_on(accelerator.archs, gpu.arch):
        compiles_engine = case.engine.name in case.recipe.sources
        yield Finding(
            "no-kernel-for-gpu",
            "error",
            f"The image has kernels for {', '.join(accelerator.archs)}, and {gpu.name} is {gpu.arch}.",
            sets({"accelerator.archs": [*accelerator.archs, gpu.arch]}) if compiles_engine else "",
            "accelerator.archs",
        )


def runs_on(archs: Sequence[str], card: str) -> bool:
    """A CUDA binary also runs on later minor versions, unless marked `a`. PTX runs on all that is later."""
    if card.startswith("gfx"):
        return card in archs
    for arch in archs:
        built, actual = Version(_plain(arch)), Version(card)
        reaches = arch.endswith("+PTX") or built.major == actual.major
        if built == actual or (built < actual and reaches and "a" not in arch):
            return True
    return False


def toolkit(case: Case) -> Iterator[Finding]:
    """What makes a compile fail, or its result."""
    recipe, accelerator = case.recipe, case.recipe.accelerator
    limits = {arch: limit for arch in accelerator.archs if (limit := _toolkit_limit(case, _plain(arch)))}
    if recipe.sources and limits:
        kept = [arch for arch in accelerator.archs if arch not in limits]
        yield Finding(
            "nvcc-unsupported-arch",
            "error",
            f"The sources cannot be compiled: {'; '.join(limits.values())}.",
            sets({"accelerator.archs": [*kept]}) if kept else "",
            "accelerator.archs",
        )
    in_base = images.cuda_of(recipe.base)
    if in_base and accelerator.version and Version(in_base).major != Version(accelerator.version).major:
        yield Finding(
            "cuda-runtime-major-mismatch",
            "error" if recipe.sources else "warning",
            f"The base has CUDA {in_base}, and torch is chosen for {accelerator.version}.",
            sets({"accelerator.version": in_base}),
            "accelerator.version",
        )


def driver(case: Case) -> Iterator[Finding]:
    cuda, have = images.toolkit_of(case.recipe), case.target.driver
    if case.kind != "cuda" or not cuda or not (floor := table("toolkits")["floors"].get(cuda.split(".")[0])):
        return
    needs = f"CUDA {cuda} needs driver {floor['driver']} or newer"
    if have is None:
        if case.gpu:
            yield Finding("driver-unknown", "info", f"{needs}. --driver or a site's `driver` has it checked.")
        return
    bridge = case.driver_bridge
    is_bridged = bridge and case.env.get(bridge, "").lower() in ("1", "true")
    pairs = {version: row["driver"] for version, row in table("toolkits")["paired"].items()}
    minor = max((each for each in pairs if Version(each) <= Version(cuda)), key=Version)
    paired = pairs[minor]
    if _is_older(have, floor["driver"]):
        bridges = bridge and have.split(".")[0] in floor.get("forward_compatible", [])
        if not (bridges and is_bridged):
            hint = f" On a datacentre card, serve.env.{bridge}=1 also bridges the gap." if bridges else ""
            yield Finding("driver-too-old", "error", f"{needs}, and the driver is {have}.{hint}")
    elif _is_older(have, paired) and not is_bridged:
        yield Finding(
            "driver-behind-toolkit",
            "info" if floor.get("enough") else "warning",
            f"Driver {have} is older than CUDA {minor}'s own ({paired}). Compiled kernels run, but PTX does "
            "not, and NVIDIA's container toolkit may refuse the image.",
            sets({f"serve.env.{bridge}": 1}) if bridge else OtherHardware(f"--driver {paired}"),
        )


def gpu_count(case: Case, fix: str = "") -> Iterator[Finding]:
    """Hold the GPUs that are needed against those there are. `fix` makes do with those there are."""
    needed, there = case.gpus_needed, case.target.count
    if case.kind == "cpu":
        return
    nodes = node_count(needed, case.target.per_node)
    if there and needed > there:
        message = f"It needs {needed} GPUs, and there {'is' if there == 1 else 'are'} {there}."
        fix = fix or OtherHardware(f"--gpus {needed}")
        yield Finding("tp-exceeds-visible-gpus", "error", message, fix, "serve.args")
    elif nodes > 1:
        yield Finding("several-nodes", "info", f"Its {needed} GPUs span {nodes} nodes.")


def _plain(arch: str) -> str:
    return arch if arch.startswith("gfx") else re.sub(r"[^\d.]", "", arch)


def _toolkit_limit(case: Case, arch: str) -> str | None:
    version, row = images.toolkit_of(case.recipe), table("toolkits")["architectures"].get(arch)
    if version and row and not within(version, row["toolkit"]):
        return (
            f"architecture {arch} needs {TOOLKITS[case.kind]} {row['toolkit']}, and the image has {version}"
        )
    return None


def _is_older(have: str, wanted: str) -> bool:
    """A branch alone, such as 570, stands for its newest driver."""
    given = Version(have).release
    return given < Version(wanted).release[: len(given)]
