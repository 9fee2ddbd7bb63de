"""The log-probabilities of a fixed text. They show damage that a right word hides."""

from __future__ import annotations

import math
import statistics
from typing import Any

from ovenproof.proof.probe.client import Client
from ovenproof.proof.probe.inquiry import FaultError, RefusedError, UntriedError

# Stored verdicts are compared on this text, so it must never change.
FIXED_TEXT = (
    "The baker opens her shop at six, when the street is still dark. She weighs the flour, warms the "
    "oven, and sets 48 loaves on the shelves. By noon most of them are sold, and the rest go to the "
    "school across the river. On Sundays the shop is closed, so she walks to the coast with her dog."
)


def logprobs_of(client: Client) -> list[float]:
    """Return the log-probability of each token of the text but the first."""
    body = {"prompt": FIXED_TEXT, "echo": True, "logprobs": 1, "max_tokens": 1, "temperature": 0}
    try:
        choice = client.post("/v1/completions", body)["choices"][0]
    except RefusedError as refusal:
        # llama.cpp declines with the status 500.
        if not (refusal.declines("echo", "logprob") or "no echo" in refusal.words):
            raise
        choice = {}
    values = (choice.get("logprobs") or {}).get("token_logprobs") or []
    if len(values) < len(FIXED_TEXT.split()):
        raise UntriedError("the server gives none for a prompt")
    of_text = values[1:-1]  # The last one is of the new token.
    if not all(isinstance(value, (int, float)) and math.isfinite(value) for value in of_text):
        raise FaultError("some log-probabilities are not finite numbers")
    return [round(value, 4) for value in of_text]


def keep_logprobs(client: Client, notes: dict[str, Any]) -> str:
    notes["logprobs"] = logprobs_of(client)
    return f"{len(notes['logprobs'])} tokens, {statistics.fmean(notes['logprobs']):.3f} on average"


def drift(settings: dict[str, Any], notes: dict[str, Any]) -> str:
    """Compare the log-probabilities with those of an earlier verdict."""
    now, earlier = notes.get("logprobs"), settings["earlier_logprobs"]
    if not now:
        raise FaultError("the server gave no log-probabilities to compare")
    if len(now) != len(earlier):
        raise FaultError(f"the tokenizer has changed: the text had {len(earlier)} tokens, and has {len(now)}")
    mean = statistics.fmean(abs(one - other) for one, other in zip(now, earlier))
    answer = f"the log-probabilities differ by {mean:.3f} on average"
    if mean > settings["max_drift"]:
        raise FaultError(f"the model has drifted: serve.smoke.max_drift is {settings['max_drift']}", answer)
    return answer
