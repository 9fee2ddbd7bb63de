"""The proof by a canary."""

from __future__ import annotations

import json
import re
import statistics
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from ovenproof.proof.probe.client import COMPLETION_TOKENS, Client
from ovenproof.proof.probe.inquiry import FaultError, Inquiry

ALTERNATIVES = 20  # The most log-probabilities that vLLM gives for one step.


def canary_steps(settings: dict[str, Any], client: Client, log: list[str]) -> Iterator[Inquiry]:
    return CanaryChecks(settings["canary"], client, log).steps()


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
