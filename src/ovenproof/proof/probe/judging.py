"""Judging a reply as a person would."""

from __future__ import annotations

from ovenproof.proof.probe.conversation import Answer
from ovenproof.proof.probe.inquiry import FaultError
from ovenproof.proof.probe.meaning import wrongness
from ovenproof.proof.probe.soundness import garbling, invented_turn, unsoundness

GOOD_ENDS = (None, "stop", "eos", "eos_token", "end_turn", "stop_sequence", "tool_calls")
MORE_ROOM = "raise serve.smoke.max_tokens"


def require_right(reply: Answer, expected: str, question: str) -> str:
    """Return the text of a reply that is sound, complete and right."""
    if reply.reasoning and not reply.text.strip():
        raise FaultError(f"the answer is empty: the model stopped in its reasoning, so {MORE_ROOM}")
    require_sound(reply)
    if fault := wrongness(reply.text, expected, question):
        raise FaultError(fault, reply.text)
    if reply.finish == "length" and not reply.is_continuation:
        raise FaultError(f"the answer does not end. If it is only long, {MORE_ROOM}", reply.text)
    return reply.text


def require_sound(reply: Answer) -> str:
    """Return the text of a reply that is not garbled. It may be wrong, or cut short."""
    text = reply.text if reply.text.strip() else reply.reasoning
    if not text.strip():
        raise FaultError("the answer is empty")
    is_cut = reply.finish == "length"
    # A cut may fall inside a character.
    if fault := unsoundness(text.removesuffix("\ufffd") if is_cut else text):
        raise FaultError(fault, text)
    if fault := garbling(reply.reasoning.removesuffix("\ufffd")):
        raise FaultError(fault, reply.reasoning)
    if not reply.is_continuation and (turn := invented_turn(text)):
        raise FaultError(f"the answer goes on into an invented turn, at {turn!r}", text)
    if reply.finish not in GOOD_ENDS and not is_cut:
        raise FaultError(f"the answer ended with the finish reason {reply.finish!r}", text)
    return text


def says(reply: Answer, expected: str) -> bool:
    return wrongness(reply.text, expected) is None
