"""The proof by questions with known answers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from ovenproof.proof.probe.client import Client
from ovenproof.proof.probe.inquiry import FaultError, Inquiry

HARMONY_MARKER = re.compile(
    r"<\|(start|end|message|channel|constrain|return|call)\|>|assistant(final|analysis)"
)
REPETITION = re.compile(r"(.{1,200}?)\1{4,}", re.DOTALL)


def question_steps(settings: dict[str, Any], client: Client, log: list[str]) -> Iterator[Inquiry]:
    for each in settings["questions"]:
        ask, complete = settings["chat"] and each["ask"], each["complete"]
        routes = {"completions": complete, "chat": ask, "stream": ask or complete}
        routes["responses"] = settings["responses"] and each["ask"]
        for route, text in routes.items():
            if text:
                yield Inquiry(
                    route, text, partial(getattr(client, route), text), partial(contains, each["expect"])
                )


def contains(expected: str, answer: str, reasoning: str) -> None:
    judge(answer, expected, reasoning)


def judge(answer: str, expected: str, reasoning: str = "") -> None:
    text = " ".join(answer.split())
    if not text:
        hint = ": the model stopped in its reasoning, so raise serve.smoke.max_tokens" if reasoning else ""
        raise FaultError(f"the answer is empty{hint}")
    if marker := HARMONY_MARKER.search(text):
        raise FaultError(f"the harmony marker {marker[0]} leaked into the answer")
    for run in REPETITION.finditer(text[:4000] + " "):
        if len(run[0]) >= max(12, len(text[:4000]) / 2):
            raise FaultError(f"the answer repeats {run[1]!r}")
    if expected.casefold() not in answer.casefold():
        raise FaultError(f"the answer lacks {expected!r}")
