"""The recipe's questions with known answers, over each route."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from ovenproof.proof.probe.conversation import Answer, Conversation
from ovenproof.proof.probe.inquiry import Inquiry, RefusedError, UntriedError
from ovenproof.proof.probe.judging import require_right
from ovenproof.proof.probe.kinds import has_chat_template

TUNED_FOR_CHAT = re.compile(r"instruct|chat|-it\b", re.IGNORECASE)


def question_checks(conversation: Conversation) -> Iterator[Inquiry]:
    """Yield the checks one by one, since the first chat shows whether the model has any."""
    settings = conversation.client.settings
    for question in settings["questions"]:
        ask, complete = question["ask"], question["complete"]
        if complete:
            yield _check("completions", conversation.completions, complete, question)
        if ask and conversation.has_chat:
            yield _check("chat", partial(_chat, conversation), ask, question)
        if text := ask if conversation.has_chat else complete:
            yield _check("stream", conversation.stream, text, question)
        if ask and settings["responses"]:
            yield _check("responses", conversation.responses, ask, question)


def _check(name: str, route: Callable[[str], Answer], text: str, question: dict[str, Any]) -> Inquiry:
    return Inquiry(name, text, lambda: require_right(route(text), question["expect"], text), is_basic=True)


def _chat(conversation: Conversation, question: str) -> Answer:
    try:
        return conversation.chat(question)
    except RefusedError as refusal:
        if not (re.search("chat[ _]template", refusal.words) and _is_base_model(conversation)):
            raise
    conversation.has_chat = False
    raise UntriedError("a base model has no chat template")


def _is_base_model(conversation: Conversation) -> bool:
    """Say whether completions alone may do. A chat model that has lost its template is at fault."""
    client = conversation.client
    if has_chat_template(client.settings) or TUNED_FOR_CHAT.search(client.model):
        return False
    return all(question["complete"] for question in client.settings["questions"])
