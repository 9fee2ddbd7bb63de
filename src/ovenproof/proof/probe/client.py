"""The OpenAI API, as far as the probe uses it."""

from __future__ import annotations

import ipaddress
import json
import re
import socket
import time
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from ovenproof.proof.probe.inquiry import FaultError

MAX_REPLY_BYTES = 8_000_000
COMPLETION_TOKENS = 16


def is_local(host: str) -> bool:
    """A proxy knows nothing of this machine, or of a cluster's nodes."""
    try:
        return ipaddress.ip_address(host).is_private
    except ValueError:
        return "." not in host or host.endswith(".localhost") or host == socket.gethostname()


class Client:
    def __init__(self, settings: dict[str, Any], key: str) -> None:
        self.settings, self.model, self.max_tokens = settings, settings["model"], settings["max_tokens"]
        self.headers = {
            "Content-Type": "application/json",
            **({"Authorization": f"Bearer {key}"} if key else {}),
        }
        proxies: dict[str, str] | None = {} if is_local(urlsplit(settings["url"]).hostname or "") else None
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler(proxies))

    def request(self, route: str, body: dict[str, Any] | None = None) -> str:
        data = body and json.dumps({"model": self.model, "temperature": 0, **body}).encode()
        request = urllib.request.Request(self.settings["url"] + route, data or None)
        for name, value in self.headers.items():
            request.add_unredirected_header(name, value)
        try:
            with self.opener.open(request, timeout=self.settings["answer_timeout"] + 5) as reply:
                content: bytes = reply.read(MAX_REPLY_BYTES)
        except urllib.error.HTTPError as error:
            hint = " Set OVENPROOF_API_KEY to the server's key." if error.code == 401 else ""
            words = " ".join(error.read(400).decode(errors="replace").split())
            raise FaultError(f"{route} gave HTTP {error.code}: {words}{hint}") from None
        if len(content) == MAX_REPLY_BYTES:
            raise FaultError(f"the reply does not end: it passed {MAX_REPLY_BYTES:,} bytes")
        return content.decode(errors="replace")

    def wait_until_ready(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        while True:
            try:
                self.request(self.settings["health_route"])
                break
            except (OSError, FaultError) as error:
                if time.monotonic() > deadline:
                    raise FaultError(
                        f"not ready after {timeout:g} s: {getattr(error, 'reason', error)}"
                    ) from None
                time.sleep(0.1)
        models = json.loads(self.request("/v1/models"))["data"]
        self.model = self.model or models[0]["id"]
        context = next((each.get("max_model_len") for each in models if each["id"] == self.model), None)
        if context:  # The question needs room too.
            self.max_tokens = min(self.max_tokens, max(context - 512, context // 2))

    def completions(self, prompt: str) -> tuple[str, str]:
        body = {"prompt": prompt, "max_tokens": min(COMPLETION_TOKENS, self.max_tokens)}
        return json.loads(self.request("/v1/completions", body))["choices"][0]["text"], ""

    def chat(self, question: str) -> tuple[str, str]:
        reply = json.loads(self.request("/v1/chat/completions", self._chat_body(question)))
        return _texts([reply["choices"][0]["message"]])

    def stream(self, text: str) -> tuple[str, str]:
        route, body = "/v1/chat/completions", self._chat_body(text)
        if not self.settings["chat"]:
            route, body = "/v1/completions", {"prompt": text, "max_tokens": COMPLETION_TOKENS}
        lines = re.split(
            "\r\n|\r|\n",
            self.request(route, {**body, "stream": True, "stream_options": {"include_usage": True}}),
        )
        events = [line[5:].strip() for line in lines if line.startswith("data:")]
        chunks = [json.loads(event) for event in events if event != "[DONE]"]
        if errors := [chunk["error"] for chunk in chunks if chunk.get("error")]:
            raise FaultError(f"the stream carried an error: {errors[0]}")
        choices = [choice for chunk in chunks for choice in chunk["choices"]]
        finished = any(choice.get("finish_reason") for choice in choices)
        # Transformers sends no [DONE]: the chunk with the usage is its last.
        if not (
            finished and (events[-1] == "[DONE]" or (chunks[-1].get("usage") and not chunks[-1]["choices"]))
        ):
            raise FaultError(
                f"the stream broke off after {len(chunks)} chunks, with no finish reason or no end"
            )
        return _texts([choice.get("delta") or {"content": choice.get("text")} for choice in choices])

    def responses(self, question: str) -> tuple[str, str]:
        body = {"input": question, "max_output_tokens": self.max_tokens}
        items = json.loads(self.request("/v1/responses", body))["output"]
        parts = [
            part.get("text", "") for item in items if item["type"] == "message" for part in item["content"]
        ]
        return "".join(parts), "".join(item["type"] for item in items if item["type"] == "reasoning")

    def _chat_body(self, question: str) -> dict[str, Any]:
        return {"messages": [{"role": "user", "content": question}], "max_tokens": self.max_tokens}


def _texts(messages: list[dict[str, Any]]) -> tuple[str, str]:
    """The answer, and the reasoning under either of its names."""
    reasoning = (each.get("reasoning") or each.get("reasoning_content") or "" for each in messages)
    return "".join(each.get("content") or "" for each in messages), "".join(reasoning)
