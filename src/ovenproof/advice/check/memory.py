"""Whether the model fits the cards."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.estimate import GIB, Settings, cache_bytes, estimate
from ovenproof.advice.check.models import Model
from ovenproof.advice.findings import Finding, Severity
from ovenproof.system.host import Gpu

MOST_GPUS = 64
"""No fix asks for more."""
EngineCase = TypeVar("EngineCase", bound=Case)


def fit(
    case: EngineCase,
    settings_of: Callable[[EngineCase, Model, Gpu], Settings],
    fix: Callable[[EngineCase, Model, Gpu, Settings], str],
) -> Iterator[Finding]:
    """Judge the memory, given how an engine uses it and how it can be made to fit."""
    model, gpu = case.model, case.gpu
    if not (gpu and case.recipe.serve.model):
        return
    if not (model and model.is_weighed and gpu.memory_mib):
        lack = f"the size of {gpu.name}" if not gpu.memory_mib else "the model's config.json and safetensors"
        yield Finding("memory-unknown", "info", f"Memory is not judged: that takes {lack}.")
        return
    settings = settings_of(case, model, gpu)
    need = estimate(case, model, gpu, settings)
    one_request = cache_bytes(case, model, settings)
    verdict: tuple[str, Severity, str]
    if need.weights > need.budget:
        verdict = "weights-do-not-fit", "error", "The weights do not fit"
    elif need.weights + need.cache > need.budget or one_request > need.cache:
        verdict = "kv-cache-too-small", "error", "One request's KV cache does not fit"
    elif need.total > need.budget:
        verdict = "kv-cache-too-small", "warning", "Working memory may leave too little for the KV cache"
    else:
        verdict = "memory-fits", "info", "The model fits"
    id_, severity, headline = verdict
    expanded = " (MXFP4 expanded to bf16)" if model.weights.mxfp4 and settings.expands_mxfp4 else ""
    card = gpu.memory_mib / 1024
    yield Finding(
        id_,
        severity,
        f"{headline} on {max(case.gpus_needed, settings.pipeline)} x {gpu.name}. Each card needs "
        f"{need.weights / GIB:.1f} GiB of weights{expanded} "
        f"+ {max(need.cache, one_request) / GIB:.1f} of KV cache ({settings.context} tokens) "
        f"+ about {need.working / GIB:.1f} to work in ({settings.sequences} sequences) "
        f"= {(need.total + max(0, one_request - need.cache)) / GIB:.1f} GiB, "
        f"and has {need.budget / GIB:.1f} ({need.budget / GIB / card:.2f} of {card:.1f}).",
        "" if severity == "info" else fix(case, model, gpu, settings),
    )
