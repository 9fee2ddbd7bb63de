"""The ways in which vLLM can split a model over cards."""

from math import ceil

from ovenproof.advice.check.models import Model
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.models.shape import Shape
from ovenproof.models.shape.caches import Attention

# Most models copy KV heads when there are fewer than ranks. vLLM's gpt_oss.py only divides them.
NEVER_COPY_KV_HEADS = ("gpt_oss",)
VOCABULARY_PADDING = 64


def kv_heads(shape: Shape) -> list[int]:
    return sorted({cache.heads for cache in shape.caches if isinstance(cache, Attention)})


def sizes_for_heads(model: Model, shape: Shape) -> list[int]:
    """Return the tensor sizes that split the attention heads evenly."""
    copies = model.type not in NEVER_COPY_KV_HEADS
    heads = shape.heads or 8  # A pure Mamba has none, and its sizes are multiples of this.
    return [
        size
        for size in range(1, heads + 1)
        if heads % size == 0
        and all(count % size == 0 or (copies and size % count == 0) for count in kv_heads(shape))
    ]


def sound_sizes(case: VllmCase, model: Model, shape: Shape) -> list[int]:
    """Return the tensor sizes that a fix may name."""
    vocabulary = ceil(shape.vocabulary / VOCABULARY_PADDING) * VOCABULARY_PADDING
    return [
        size
        for size in sizes_for_heads(model, shape)
        if size % case.ranks("decode-context") == 0
        and vocabulary % size == 0
        and shape.feed_forward % size == 0
        and not cuts_block(model, shape.feed_forward, size)
        and not cuts_block(model, *expert_split(case, shape, size))
    ]


def expert_split(case: VllmCase, shape: Shape, tensor: int) -> tuple[int, int]:
    """Return an expert's size, and the number of parts that it is cut into."""
    if not shape.experts or case.args.get("enable-expert-parallel"):
        return 0, 1
    return shape.experts.size, tensor * case.ranks("data")


def fp8_block(model: Model) -> int:
    """Return how many rows of FP8 weights share a scale, or 1 where they are not in blocks."""
    match model.quantization_config.get("weight_block_size"):
        case [int(rows), int()] if rows > 0:
            return rows
    return 1


def cuts_block(model: Model, size: int, parts: int) -> bool:
    block = fp8_block(model)
    return block > 1 and parts > 1 and size % block == 0 and size % (parts * block) != 0
