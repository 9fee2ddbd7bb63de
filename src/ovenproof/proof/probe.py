"""Asks an OpenAI-compatible server questions with known answers, and prints a verdict as JSON.

    python3 probe.py SETTINGS_JSON [SERVER_COMMAND...]

Given a command, it starts the server too, and so sees it die at once. It runs inside images with whatever
Python they have, so it is one file and uses the standard library alone.
"""

from __future__ import annotations

import ipaddress
import json
import os
import platform
import re
import signal
import socket
import statistics
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import Any, NamedTuple
from urllib.parse import urlsplit

MAX_REPLY_BYTES = 8_000_000
COMPLETION_TOKENS = 16
ALTERNATIVES = 20  # The most log-probabilities that vLLM gives for one step.
HARMONY_MARKER = re.compile(
    r"<\|(start|end|message|channel|constrain|return|call)\|>|assistant(final|analysis)"
)
REPETITION = re.compile(r"(.{1,200}?)\1{4,}", re.DOTALL)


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


def question_steps(settings: dict[str, Any], client: Client) -> Iterator[Inquiry]:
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


class CanaryChecks:
    """The checks of a canary, whose folder has the answers and log-probabilities of a plain reference."""

    def __init__(self, settings: dict[str, Any], client: Client, log: list[str]) -> None:
        self.settings, self.client, self.log = settings, client, log
        self.questions = json.loads(Path(settings["reference"]).read_text())["questions"]

    def steps(self) -> Iterator[Inquiry]:
        first = self.questions[0]
        every_answer = partial(self.judge_answer, "".join(each["answer"] for each in self.questions))
        if self.settings["backend_lines"]:
            yield Inquiry("backend", "", self.backends, self.judge_backend)
        yield Inquiry("completions", "four capitals, one at a time", partial(self.answers, 1), every_answer)
        yield Inquiry(
            "batch", "the same, all at once", partial(self.answers, len(self.questions)), every_answer
        )
        stream = partial(self.client.stream, first["prompt"])
        yield Inquiry("stream", first["prompt"], stream, partial(self.judge_answer, first["answer"]))
        if self.settings["tolerance"]:
            yield Inquiry("prefill", "", partial(self.drift, self.prompt_differences), self.judge_drift)
            yield Inquiry("decode", "", partial(self.drift, self.step_differences), self.judge_drift)

    def answers(self, at_a_time: int) -> tuple[str, None]:
        with ThreadPoolExecutor(at_a_time) as pool:
            replies = pool.map(self.client.completions, [each["prompt"] for each in self.questions])
            return "".join(answer for answer, _ in replies), None

    def judge_answer(self, expected: str, answer: str, _: object) -> None:
        if answer.split() != expected.split():
            raise FaultError(f"the reference answers {expected.strip()!r}")

    def logprobs(self, question: dict[str, Any], **options: Any) -> Any:
        reply = self.client.request("/v1/completions", {"prompt": question["prompt"], **options})
        return json.loads(reply)["choices"][0]["logprobs"]

    def prompt_differences(self, question: dict[str, Any]) -> Iterator[float]:
        found = self.logprobs(question, max_tokens=1, echo=True, logprobs=1)["token_logprobs"]
        for position, expected in enumerate(question["prompt_logprobs"], 1):
            yield abs(found[position] - expected)

    def step_differences(self, question: dict[str, Any]) -> Iterator[float]:
        """Compare the runners-up too, since the answer itself is so likely that a fault hardly moves it."""
        found = self.logprobs(question, max_tokens=COMPLETION_TOKENS, logprobs=ALTERNATIVES)["top_logprobs"]
        for likeliest, expected in zip(found, question["step_logprobs"]):
            yield from (
                abs(value - expected[token]) for token, value in likeliest.items() if token in expected
            )

    def drift(self, differences: Callable[[dict[str, Any]], Iterator[float]]) -> tuple[str, float]:
        values = [value for question in self.questions for value in differences(question)]
        mean = statistics.fmean(values)
        return f"{len(values)} log-probabilities differ from the reference by {mean:.3f} on average", mean

    def judge_drift(self, _: str, mean: float) -> None:
        if not mean <= self.settings["tolerance"]:  # So written that NaN fails.
            raise FaultError(
                f"the arithmetic is wrong: rounding explains {self.settings['tolerance']} at most"
            )

    def backends(self) -> tuple[str, list[str]]:
        log = "".join(self.log)
        used = {}
        for layer, patterns in self.settings["backend_lines"].items():
            matches = (sorted(set(re.findall(pattern, log))) for pattern in patterns)
            used[layer] = next(filter(None, matches), [])
        summary = "; ".join(f"{layer}: {', '.join(names)}" for layer, names in used.items() if names)
        return summary or "the log names none", used["attention"]

    def judge_backend(self, _: str, used: list[str]) -> None:
        named = self.settings["attention_backend"]
        if not named:
            return
        spellings = {plain_backend(named), plain_backend(self.settings["logged_name"])}
        if not used or not spellings.issuperset(map(plain_backend, used)):
            found = f"used {', '.join(used)}" if used else "does not say which it used"
            raise FaultError(f"the recipe names the attention backend {named}, but the server {found}")


def plain_backend(name: str) -> str:
    """Return what all spellings of a backend share, such as TRITON_ATTN_VLLM_V1 and "Triton Attention"."""
    return re.sub(r"^.*\.|ATTENTION|ATTN|ROCM|VLLM_V1|[_ ]", "", name.upper())


def examine(
    settings: dict[str, Any],
    key: str = "",
    server: subprocess.Popen[bytes] | None = None,
    log: list[str] | None = None,
) -> dict[str, Any]:
    client, began, timeout = Client(settings, key), time.monotonic(), settings["start_timeout"]
    steps = question_steps(settings, client)
    if settings.get("canary"):
        steps = CanaryChecks(settings["canary"], client, [] if log is None else log).steps()
    checks: list[dict[str, Any]] = []
    for step in [None, *steps]:
        route, text = (step.name, step.question) if step else ("start", "")
        check: dict[str, Any] = {"name": route, "question": text, "answer": "", "fault": None}
        start = time.monotonic()
        checks.append(check)
        try:
            if step is None:
                supervised(lambda: client.wait_until_ready(timeout), timeout + 10, server)
            else:
                answer, detail = supervised(step.ask, settings["answer_timeout"], server)
                check["answer"] = answer[:2000]
                step.judge(answer, detail)
        except FaultError as fault:
            check["fault"] = str(fault).replace(key, "****") if key else str(fault)
            if route == "start" or isinstance(fault, DeadEndError):
                break
        finally:
            check["seconds"] = round(time.monotonic() - start, 2)
            if server:
                result = f"FAILED: {check['fault']}" if check["fault"] else "passed"
                print(
                    f"probe: {route} {result} {check['answer'][:200]!r}".removesuffix(" ''"), file=sys.stderr
                )
    return {
        **settings["about"],
        **settings.get("amend", {}),
        "passed": len(checks) > 1 and not any(check["fault"] for check in checks),
        "finished": now(),
        "seconds": round(time.monotonic() - began, 2),
        "model": settings["about"]["model"] or client.model,
        "checks": checks,
    }


def follow_up(settings: dict[str, Any], key: str, verdict: dict[str, Any]) -> dict[str, Any]:
    """Only a server that answers rightly is worth timing."""
    if not (verdict["passed"] and settings.get("load_test")):
        return {}
    env = {**os.environ, "OPENAI_API_KEY": key}
    measured = subprocess.run(
        [*settings["load_test"], settings["url"]], env=env, stdout=subprocess.PIPE, check=False
    )
    if measured.returncode:
        failure = {"name": "load", "fault": "the load test itself failed; see the log", "seconds": 0}
        return {"passed": False, "checks": [*verdict["checks"], failure]}
    return {"loads": json.loads(measured.stdout)}


def now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def hardware() -> dict[str, Any]:
    """As the container sees it."""
    gpus = []
    query = ["nvidia-smi", "--query-gpu=name,memory.total,driver_version", "--format=csv,noheader"]
    with suppress(OSError, subprocess.SubprocessError):
        gpus = subprocess.check_output(query, text=True, timeout=30).splitlines()
    with suppress(OSError, subprocess.SubprocessError):
        targets = subprocess.check_output(["rocm_agent_enumerator"], text=True, timeout=30).split()
        gpus += [target for target in targets if target != "gfx000"]
    return {"machine": platform.machine(), "cores": len(os.sched_getaffinity(0)), "gpus": gpus}


def relay(output: Iterable[bytes], log: list[str]) -> None:
    """Pass the server's output on, and keep it."""
    for line in output:
        log.append(line.decode(errors="replace"))
        os.write(sys.stderr.fileno(), line)


def main(settings_json: str, *command: str) -> int:
    settings = json.loads(settings_json)
    key = os.environ.get(settings["key_variable"] or "", "")
    if not command:
        verdict = examine(settings, key)
        print(json.dumps(verdict | follow_up(settings, key, verdict)))
        return not verdict["passed"]

    address = urlsplit(settings["url"])
    with socket.socket() as stranger:
        if stranger.connect_ex((address.hostname, address.port)) == 0:
            sys.exit(
                f"error: port {address.port} is in use, so another server would answer in this one's place"
            )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: sys.exit(128 + number))
    output = subprocess.PIPE if settings.get("canary") else sys.stderr.fileno()
    server = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT, start_new_session=True
    )
    log: list[str] = []
    relaying = Thread(target=relay, args=(server.stdout or [], log), daemon=True)
    relaying.start()
    try:
        about = {
            "hardware": hardware(),
            "command": command,
            "offline": len(Path("/proc/net/route").read_text().splitlines()) < 2,
        }
        verdict = examine(settings, key, server, log) | about
        print(json.dumps(verdict | follow_up(settings, key, verdict)), flush=True)
        if verdict["passed"] and settings.get("keep_serving"):
            return server.wait()
        with suppress(subprocess.TimeoutExpired):  # A dying server needs a moment to say why.
            server.wait(0 if verdict["passed"] else 2)
        return not verdict["passed"]
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        relaying.join(2)  # The log's last lines say why the server died.


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
