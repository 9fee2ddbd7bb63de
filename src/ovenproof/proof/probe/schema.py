"""The proof of structured output."""

from __future__ import annotations

import json
from contextlib import suppress

from ovenproof.proof.probe.conversation import Conversation
from ovenproof.proof.probe.inquiry import FaultError, RefusedError, UntriedError

JSON_QUESTION = "What is the capital of Portugal? Answer in JSON."
CITIES = ["Lisbon", "Lisboa"]
KEY = "seat"
"""A model would not choose this key by itself."""
SCHEMA = {
    "type": "object",
    "properties": {KEY: {"type": "string", "enum": CITIES}},
    "required": [KEY],
    "additionalProperties": False,
}


def structured_output(conversation: Conversation) -> str:
    """Ask for JSON that fits a schema. The server enforces that, so it needs nothing of the model."""
    wanted = {"type": "json_schema", "json_schema": {"name": "capital", "schema": SCHEMA, "strict": True}}
    try:
        reply = conversation.chat(JSON_QUESTION, response_format=wanted, max_tokens=_room(conversation))
    except RefusedError as refusal:
        if refusal.declines("response_format", "json_schema"):
            raise UntriedError("the server refuses a JSON schema") from None
        raise
    with suppress(ValueError):
        if json.loads(reply.text) in [{KEY: city} for city in CITIES]:
            return reply.text
    if f'"{KEY}"' not in reply.text and _ignores_format(conversation):
        raise UntriedError("the server ignores response_format")
    raise FaultError("the answer does not fit the JSON schema", reply.text)


def _room(conversation: Conversation) -> int:
    return min(conversation.max_tokens, 2 * conversation.brief_tokens)


def _ignores_format(conversation: Conversation) -> bool:
    """Say whether the server takes a schema that is none, as only one that never reads it does."""
    broken = {"type": "json_schema", "json_schema": {"name": "broken", "schema": {"type": "no-such-type"}}}
    try:
        conversation.chat(JSON_QUESTION, response_format=broken, max_tokens=1)
    except RefusedError:
        return False
    return True
