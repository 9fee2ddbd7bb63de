"""The findings about vLLM's context and memory."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from ovenproof.advice.check import memory
from ovenproof.advice.check.estimate import Load
from ovenproof.advice.check.fixes import OtherHardware, sets
from ovenproof.advice.findings import Finding, MemoryFinding
from ovenproof.advice.vllm import remedies
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.advice.vllm.estimate import estimate, verdict_on
from ovenproof.advice.vllm.sizing import Sizing, context_limit, sizing_of
from ovenproof.models.summary import Unavailable


def context(case: VllmCase) -> Iterator[Finding]:
    asked = case.number("max-model-len")
    shape = case.model and case.model.shape
    most = shape and context_limit(case, shape)
    if asked and most and asked > most:
        place = "serve.args.max-model-len"
        message = f"--max-model-len is {asked:.0f}, and the model's context is {most}."
        yield Finding("context-too-long", "error", message, sets({place: most}), place)


def fit(case: VllmCase) -> Iterator[Finding]:
    return memory.fit(case, case.served_model, _judge)


def _judge(case: VllmCase, load: Load) -> Finding:
    sizing = sizing_of(case, load)
    if sizing is None:
        return memory.not_judged(Unavailable("the model's config gives no context", "Set max-model-len."))
    if str(case.args.get("max-model-len")) in ("auto", "-1"):
        sizing = _shrunk_to_fit(sizing)
    need = estimate(sizing)
    verdict = verdict_on(sizing)
    message = memory.message(verdict, need, load, max(case.gpus_needed, sizing.gpus))
    if verdict is memory.FITS:
        return MemoryFinding(verdict.id, verdict.severity, message, memory=need)
    choices = _best_first(sizing, remedies.choices(sizing))
    fixes = [remedies.fix_for(sizing, choice) for choice in choices]
    if not choices:
        message += f" No setting makes it fit on up to {memory.MOST_GPUS} such cards."
    elif len(choices) == 2:
        message += (
            f" The fix gives {_told(choices[0])}. For {_told(choices[1])}, use this instead: {fixes[1]}"
        )
    fix, other_fix = [*fixes, "", ""][:2]
    return MemoryFinding(verdict.id, verdict.severity, message, fix, memory=need, other_fix=other_fix)


def _shrunk_to_fit(sizing: Sizing) -> Sizing:
    """With `auto`, vLLM takes the longest context that fits."""

    def is_too_long(length: int) -> bool:
        return verdict_on(replace(sizing, context=length)).id == memory.CACHE_IN_DOUBT.id

    longest = bisect_left(range(1, sizing.context + 1), True, key=is_too_long)
    return replace(sizing, context=longest or sizing.context)


def _best_first(now: Sizing, choices: list[Sizing]) -> list[Sizing]:
    """A context that the recipe asks for is kept, if the target has the GPUs for it."""
    is_asked_for = bool(now.case.number("max-model-len"))
    if is_asked_for and choices and not isinstance(remedies.fix_for(now, choices[-1]), OtherHardware):
        return choices[::-1]
    return choices


def _told(choice: Sizing) -> str:
    return f"a context of {choice.context} tokens on {choice.gpus} GPU{'s' * (choice.gpus > 1)}"
