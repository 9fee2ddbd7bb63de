"""The memory that a server needs on each GPU. docs/check.md gives the formula and its assumptions."""

import math
from dataclasses import dataclass

from ovenproof.advice.check.case import Case
from ovenproof.advice.check.models import MXFP4_BYTES, Model
from ovenproof.system.host import Gpu

GIB = 2**30
# Fitted to one public report, so they can justify a warning and never an error.
FIXED_WORKING_BYTES = 3 * GIB
BYTES_PER_LOGIT = 8 * 4
SHORTEST_CONTEXT = 256


@dataclass(frozen=True)
class Settings:
    tensor: int
    pipeline: int
    context: int
    sequences: int
    batched_tokens: int
    utilization: float
    expands_mxfp4: bool = False


@dataclass(frozen=True)
class Estimate:
    weights: float
    cache: float
    """For one request of full length, or as much as --kv-cache-memory-bytes sets aside."""
    working: float
    budget: float

    @property
    def total(self) -> float:
        return self.weights + self.cache + self.working


def estimate(case: Case, model: Model, gpu: Gpu, settings: Settings) -> Estimate:
    # Data-parallel ranks share a model's experts, and copy a dense model whole.
    shares = settings.tensor * settings.pipeline * (case.ranks("data") if model.has_experts else 1)
    offloaded = (case.number("cpu-offload-gb") or 0) * GIB
    set_aside = case.number("kv-cache-memory-bytes")
    return Estimate(
        weights=max(0, weight_bytes(case, model, settings) / shares - offloaded),
        cache=set_aside or cache_bytes(case, model, settings),
        working=FIXED_WORKING_BYTES + BYTES_PER_LOGIT * settings.sequences * model.vocabulary,
        budget=(gpu.memory_mib or 0) * 2**20 * (1 if set_aside else settings.utilization),
    )


def weight_bytes(case: Case, model: Model, settings: Settings) -> float:
    per_float: float = _dtype_bytes(case)
    if (method := case.args.get("quantization")) and not model.quantization:
        per_float = 0.5 if method == "bitsandbytes" or "fp4" in str(method) else 1  # Quantised as they load.
    weights = model.weights
    per_mxfp4 = 2 if settings.expands_mxfp4 else MXFP4_BYTES
    return weights.floats * per_float + weights.mxfp4 * per_mxfp4 + weights.other_bytes


def cache_bytes(case: Case, model: Model, settings: Settings) -> float:
    """One request of full length. A sliding layer holds its window and the batch being added to it."""
    stored = str(case.args.get("kv-cache-dtype", "auto"))
    unquantized = stored in ("auto", "float16", "bfloat16")
    per_value = _dtype_bytes(case) if unquantized else 1 if stored.startswith(("fp8", "int8")) else 3 / 8
    values = model.latent_size or 2 * math.ceil(model.kv_heads / settings.tensor) * model.head_size
    sliding = min(settings.context, model.window + settings.batched_tokens)
    if model.full_layers and case.args.get("disable-hybrid-kv-cache-manager") is True:
        sliding = settings.context
    tokens = model.full_layers * settings.context + model.sliding_layers * sliding
    return tokens * values * per_value / settings.pipeline / case.ranks("decode-context")


def _dtype_bytes(case: Case) -> int:
    """On a GPU, `auto` loads float32 checkpoints in 16 bits too."""
    return 4 if case.args.get("dtype") in ("float", "float32") else 2
