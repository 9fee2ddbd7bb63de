"""One check of a server, and the ways in which it can go wrong."""

from __future__ import annotations

import subprocess
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import Any, NamedTuple


class FaultError(Exception):
    """The server did something wrong."""


class DeadEndError(FaultError):
    """The server is dead or stuck, so more questions would only cost time."""


class Inquiry(NamedTuple):
    """One check: `ask` returns the answer and whatever else `judge` needs. Either may raise FaultError."""

    name: str
    question: str
    ask: Callable[[], tuple[str, Any]]
    judge: Callable[[str, Any], None]


def supervised(work: Callable[[], Any], seconds: float, server: subprocess.Popen[bytes] | None) -> Any:
    """Give up when the server dies or time is over. A socket's time-out would not notice a trickle."""
    future: Future[Any] = Future()

    def attempt() -> None:
        try:
            future.set_result(work())
        except FaultError as fault:
            future.set_exception(fault)
        except OSError as error:
            future.set_exception(FaultError(f"the connection failed: {getattr(error, 'reason', error)}"))
        except Exception as error:
            future.set_exception(FaultError(f"the reply is broken, or not the OpenAI API's: {error!r}"))

    Thread(target=attempt, daemon=True).start()
    deadline = time.monotonic() + seconds
    while not wait([future], 0.05).done:
        if server and server.poll() is not None:
            raise DeadEndError(f"the server exited with status {server.returncode}")
        if time.monotonic() > deadline:
            raise DeadEndError(f"no whole answer came in {seconds:g} s")
    return future.result()
