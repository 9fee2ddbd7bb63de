"""The memory that vLLM needs, and the flags that make a model fit."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pydantic import JsonValue

from ovenproof.advice.check import memory
from ovenproof.advice.check.estimate import SHORTEST_CONTEXT, Settings, estimate
from ovenproof.advice.check.fixes import OtherHardware, sets
from ovenproof.advice.check.models import Model
from ovenproof.advice.check.tables import table, within
from ovenproof.advice.findings import Finding
from ovenproof.advice.vllm import parallelism
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.system.host import Gpu

# A fix stays within these: the last 5% of a card is for what the estimate misses.
MOST_UTILIZATION = 0.95
CONTEXTS = (65536, 32768, 16384, 8192, 4096)
SEQUENCES = (256, 128, 64, 32, 8)
SET_ASIDE = "kv-cache-memory-bytes"


def context(case: VllmCase) -> Iterator[Finding]:
    asked, most = case.number("max-model-len"), case.model and case.model.context
    is_extended = {"hf-overrides", "rope-scaling"} & {flag.partition(".")[0] for flag in case.args}
    is_allowed = case.env.get("VLLM_ALLOW_LONG_MAX_MODEL_LEN", "").lower() in ("1", "true")
    if asked and most and asked > most and not is_extended and not is_allowed:
        place = "serve.args.max-model-len"
        message = f"--max-model-len is {asked:.0f}, and the model's context is {most}."
        yield Finding("context-too-long", "error", message, sets({place: most}), place)


def fit(case: VllmCase) -> Iterator[Finding]:
    return memory.fit(case, settings_of, _fix)


def settings_of(case: VllmCase, model: Model, gpu: Gpu) -> Settings:
    """Return the recipe's flags over the defaults of its release."""
    notes, version = table("vllm-notes"), case.release.version
    utilization = next(row["value"] for row in notes["utilization"] if within(version, row["vllm"]))
    batch = next(
        row
        for row in notes["batches"]
        if within(version, row["vllm"])
        and (gpu.memory_mib or 0) >= row["least_gib"] * 1024
        and not ("except" in row and row["except"] in gpu.name.lower())
    )
    shrinks_to_fit = str(case.args.get("max-model-len")) in ("auto", "-1")
    context = case.number("max-model-len") or (not shrinks_to_fit and model.context) or SHORTEST_CONTEXT
    return Settings(
        tensor=case.ranks("tensor"),
        pipeline=case.ranks("pipeline"),
        context=int(context),
        sequences=int(case.number("max-num-seqs") or batch["sequences"]),
        batched_tokens=int(case.number("max-num-batched-tokens") or batch["tokens"]),
        utilization=min(1.0, case.number("gpu-memory-utilization") or utilization),
    )


def _fix(case: VllmCase, model: Model, gpu: Gpu, now: Settings) -> str:
    """The fewest GPUs that do, and on them the longest context and the most sequences."""
    unset = {f"serve.args.{SET_ASIDE}": None} if SET_ASIDE in case.args else {}
    case = case.without(SET_ASIDE)
    others = case.ranks("data")
    for tensor, pipeline in _splits(case, model, now):
        contexts = [now.context, *(each for each in CONTEXTS if each < now.context)]
        sequences = [now.sequences, *(each for each in SEQUENCES if each < now.sequences)]
        shares = [min(now.utilization, MOST_UTILIZATION), MOST_UTILIZATION]
        for length, share, count in product(contexts, shares, sequences):
            tried = replace(
                now, tensor=tensor, pipeline=pipeline, context=length, sequences=count, utilization=share
            )
            need = estimate(case, model, gpu, tried)
            if need.total <= need.budget:
                gpus = tensor * pipeline * others
                changes = sets(unset | _changes(case, now, tried))
                if gpus > (case.target.count or gpus):
                    return OtherHardware(f"--gpus {gpus} {changes}".strip())
                return changes
    return ""


def _splits(case: VllmCase, model: Model, now: Settings) -> list[tuple[int, int]]:
    """Tensor and pipeline sizes, by the GPUs they take. Tensor parallelism stays within a node if it can."""
    most = max(now.tensor, case.target.per_node or 8)
    sizes = [size for size in parallelism.tensor_sizes(model) if size <= most]
    splits = [(size, now.pipeline) for size in sizes if size >= now.tensor]
    stages = range(now.pipeline + 1, min(model.layers, memory.MOST_GPUS // sizes[-1]) + 1)
    return splits + [(sizes[-1], pipeline) for pipeline in stages]


def _changes(case: VllmCase, now: Settings, tried: Settings) -> dict[str, JsonValue]:
    flags: dict[str, tuple[JsonValue, JsonValue]] = {
        "max-model-len": (now.context, tried.context),
        "max-num-seqs": (now.sequences, tried.sequences),
        "gpu-memory-utilization": (now.utilization, max(now.utilization, tried.utilization)),
    }
    changed = {f"serve.args.{flag}": after for flag, (before, after) in flags.items() if after != before}
    return parallelism.resized(case, tensor=tried.tensor, pipeline=tried.pipeline) | changed
