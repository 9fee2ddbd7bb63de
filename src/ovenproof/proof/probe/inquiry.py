"""One check of a server, and the ways in which it can end."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

LLAMA_CPP_ONLY_EMBEDS = "does not logits computation"


class Inquiry(NamedTuple):
    """One check. `run` returns the server's answer, or raises one of the errors below."""

    name: str
    question: str
    run: Callable[[], str]
    is_basic: bool = False
    """After a basic check has failed, only other basic ones are worth their time."""


class FaultError(Exception):
    """The server did something wrong."""

    def __init__(self, fault: str, answer: str = "") -> None:
        super().__init__(fault)
        self.answer = answer


class DeadEndError(FaultError):
    """The server is dead or stuck, so more questions would only cost time."""


class RefusedError(FaultError):
    """The server replied with an error."""

    def __init__(self, route: str, status: int, words: str) -> None:
        hint = " Set OVENPROOF_API_KEY to the server's key." if status == 401 else ""
        super().__init__(f"{route} gave HTTP {status}: {words}{hint}")
        self.status = status
        self.words = words.lower()

    @property
    def is_not_offered(self) -> bool:
        """Whether the server says that it has no such route or feature."""
        if self.status in (404, 405, 501) or LLAMA_CPP_ONLY_EMBEDS in self.words:
            return True
        return self.status < 500 and "not support" in self.words

    def declines(self, *fields: str) -> bool:
        """Say whether the server does not offer the feature that these fields of a request ask for."""
        return self.is_not_offered or (self.blames_request and any(field in self.words for field in fields))

    @property
    def blames_request(self) -> bool:
        return self.status in (400, 413, 422) or self.is_not_offered


class UntriedError(Exception):
    """The check does not apply to this server. The message says why."""
