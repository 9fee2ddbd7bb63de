"""The proof of a model that writes text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from ovenproof.proof.probe.client import Client
from ovenproof.proof.probe.conversation import Conversation
from ovenproof.proof.probe.inquiry import Inquiry
from ovenproof.proof.probe.kinds import hears
from ovenproof.proof.probe.logprobs import drift, keep_logprobs
from ovenproof.proof.probe.names import name_checks
from ovenproof.proof.probe.questions import question_checks
from ovenproof.proof.probe.schema import JSON_QUESTION, structured_output
from ovenproof.proof.probe.speech import CLIP, transcription_if_offered
from ovenproof.proof.probe.tools import WEATHER_QUESTION, tool_call
from ovenproof.proof.probe.traffic import concurrent, long_prompt, sampling
from ovenproof.proof.probe.vision import COLOUR_QUESTION, picture


def text_checks(client: Client, notes: dict[str, Any], *, sees: bool = False) -> Iterator[Inquiry]:
    """Yield the checks. What the verdict should keep beside them goes into `notes`."""
    settings, conversation = client.settings, Conversation(client)
    yield from question_checks(conversation)
    yield Inquiry("concurrent", "four capitals at once", partial(concurrent, conversation))
    yield Inquiry(
        "long-prompt", "a cat's name from the start of a long text", partial(long_prompt, conversation)
    )
    yield Inquiry("sampling", "the capital of Portugal, at temperature 0.7", partial(sampling, conversation))
    yield from name_checks(conversation)
    if hears(settings):
        yield Inquiry("transcription", CLIP, partial(transcription_if_offered, client))
    if settings["chat"] and not conversation.has_chat:
        notes["kind"] = "base"
    if conversation.has_chat:
        if sees:
            yield Inquiry("picture", COLOUR_QUESTION, partial(picture, conversation))
        if settings["tools"]:
            yield Inquiry("tools", WEATHER_QUESTION, partial(tool_call, conversation))
        yield Inquiry("schema", JSON_QUESTION, partial(structured_output, conversation))
    yield Inquiry("logprobs", "", partial(keep_logprobs, client, notes))
    if settings["earlier_logprobs"]:
        yield Inquiry("drift", "", partial(drift, settings, notes))
