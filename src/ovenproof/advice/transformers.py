"""What `check` knows about Transformers' server: the memory that it needs."""

from collections.abc import Iterator
from dataclasses import replace

from ovenproof.advice.check import memory
from ovenproof.advice.check.advisor import Advisor
from ovenproof.advice.check.case import Case
from ovenproof.advice.check.estimate import SHORTEST_CONTEXT, Settings, estimate
from ovenproof.advice.check.fixes import OtherHardware
from ovenproof.advice.check.models import Model
from ovenproof.advice.check.tables import within
from ovenproof.advice.findings import Finding
from ovenproof.recipe.values import package_name
from ovenproof.system.host import Gpu


def fit(case: Case) -> Iterator[Finding]:
    return memory.fit(case, _settings, _more_gpus)


def _settings(case: Case, _model: Model, gpu: Gpu) -> Settings:
    """It spreads the layers over the cards, and keeps no cache in advance."""
    return Settings(
        tensor=1,
        pipeline=case.target.count or case.gpus_needed,
        context=SHORTEST_CONTEXT,
        sequences=1,
        batched_tokens=0,
        utilization=1.0,
        expands_mxfp4=not _has_mxfp4_kernels(case, gpu),  # Without them, it only warns.
    )


def _has_mxfp4_kernels(case: Case, gpu: Gpu) -> bool:
    from_pip = any(package_name(pin) == "kernels" or "[kernels" in pin for pin in case.recipe.pip)
    return (from_pip or "LOCAL_KERNELS" in case.env) and gpu.kind == "cuda" and within(gpu.arch, ">=7.5")


def _more_gpus(case: Case, model: Model, gpu: Gpu, now: Settings) -> str:
    for count in range(now.pipeline + 1, min(model.layers, memory.MOST_GPUS) + 1):
        need = estimate(case, model, gpu, replace(now, pipeline=count))
        if need.total <= need.budget:
            return OtherHardware(f"--gpus {count}")
    return ""


ADVISOR = Advisor(memory=(fit,))
