"""The parallel sizes against the model's heads and layers, and against the GPUs there are."""

from collections.abc import Iterator

from pydantic import JsonValue

from ovenproof.advice.check import hardware
from ovenproof.advice.check.fixes import sets
from ovenproof.advice.check.models import Model
from ovenproof.advice.findings import Finding
from ovenproof.advice.vllm.case import VllmCase

# Most models copy KV heads when there are fewer than ranks. vLLM's gpt_oss.py only divides them.
NEVER_COPY_KV_HEADS = ("gpt_oss",)


def tensor_sizes(model: Model) -> list[int]:
    copies = model.type not in NEVER_COPY_KV_HEADS
    return [
        size
        for size in range(1, model.heads + 1)
        if model.heads % size == 0 and (model.kv_heads % size == 0 or (copies and size % model.kv_heads == 0))
    ]


def shape(case: VllmCase) -> Iterator[Finding]:
    if not (model := case.model):
        return
    tensor, sizes = case.ranks("tensor"), tensor_sizes(model)
    if tensor not in sizes:
        yield Finding(
            "tp-not-dividing-heads",
            "error",
            f"{model.heads} attention heads and {model.kv_heads} KV heads cannot be split {tensor} ways. "
            f"The sizes that work are {', '.join(map(str, sizes))}.",
            sets(resized(case, tensor=max(size for size in sizes if size < tensor))),
            "serve.args.tensor-parallel-size",
        )
    if case.ranks("pipeline") > model.layers:
        yield Finding(
            "pp-exceeds-layers",
            "error",
            f"{model.layers} layers cannot fill {case.ranks('pipeline')} pipeline stages.",
            sets(resized(case, pipeline=model.layers)),
            "serve.args.pipeline-parallel-size",
        )


def gpu_count(case: VllmCase) -> Iterator[Finding]:
    if {"nnodes", "data-parallel-size-local"} & set(case.args):
        return  # It joins servers on other hosts.
    there = case.target.count or 1
    sizes = tensor_sizes(case.model) if case.model else [1, case.ranks("tensor")]
    fewer = {
        "tensor": max(size for size in sizes if size <= there),
        "pipeline": 1,
        "data": 1,
        "prefill-context": 1,
    }
    yield from hardware.gpu_count(case, sets(resized(case, **fewer)))


def resized(case: VllmCase, **sizes: int) -> dict[str, JsonValue]:
    """The changes that give these sizes, under whichever spelling the recipe has for their flags."""
    changes: dict[str, JsonValue] = {}
    for kind, size in sizes.items():
        flag = f"{kind}-parallel-size"
        if size != case.ranks(kind):
            changes |= {
                f"serve.args.{each}": None for each in case.recipe.serve.args if flag.startswith(each)
            }
            changes[f"serve.args.{flag}"] = size
    return changes
