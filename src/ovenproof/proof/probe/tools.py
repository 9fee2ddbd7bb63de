"""The proof of tool calling."""

from __future__ import annotations

import json
import re

from ovenproof.proof.probe.conversation import Answer, Conversation
from ovenproof.proof.probe.inquiry import FaultError
from ovenproof.proof.probe.judging import require_sound

WEATHER_QUESTION = "What is the weather in Lisbon now? Use the tool."
NAME = "get_weather"
CITIES = ["Lisbon", "Lisboa"]
"""Where a call is required, the server then gives even a weak model the right argument."""
TOOL = {
    "type": "function",
    "function": {
        "name": NAME,
        "description": "Get the current weather in a city.",
        "parameters": {
            "type": "object",
            "properties": {"city": {"type": "string", "enum": CITIES}},
            "required": ["city"],
            "additionalProperties": False,
        },
    },
}
UNPARSED = re.compile(rf"tool.?calls?\W*[>\]]|[\"'=>:.]\s*{NAME}\b|{NAME}\s*[({{\[<]", re.IGNORECASE)


def tool_call(conversation: Conversation) -> str:
    """Ask for the weather. A model that does not call the tool by itself is made to."""
    reply = conversation.chat(WEATHER_QUESTION, tools=[TOOL], tool_choice="auto")
    if reply.tool_calls:
        return _call_in(reply)
    if UNPARSED.search(reply.text):
        raise FaultError("the call came back as text, so the tool parser does not suit the model", reply.text)
    require_sound(reply)
    choice = {"type": "function", "function": {"name": NAME}}
    reply = conversation.chat(WEATHER_QUESTION, tools=[TOOL], tool_choice=choice)
    if not reply.tool_calls:
        raise FaultError("no tool call came back, not even when it was required", reply.text)
    return f"{_call_in(reply)} (only when required, which may not use the tool parser)"


def _call_in(reply: Answer) -> str:
    require_sound(reply._replace(text=reply.text.strip() or "no text"))
    function = reply.tool_calls[0]["function"]
    call = f"{function['name']}({function['arguments']})"
    if function["name"] != NAME:
        raise FaultError(f"the call is not of {NAME}", call)
    try:
        city = json.loads(function["arguments"])["city"]
    except (ValueError, TypeError, KeyError):
        raise FaultError("the call's arguments are not a JSON object with `city`", call) from None
    if not any(name.lower() in str(city).lower() for name in CITIES):
        raise FaultError("the call's argument is not the city in the question", call)
    return call
