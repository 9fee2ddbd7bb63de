"""The commands that people run all day."""

import json
from collections.abc import Iterator
from pathlib import Path

from measure import HOST_NETWORK, INVOKE, OVENPROOF, Row, median, run


def commands(scratch: Path) -> Iterator[Row]:
    start_up = median(INVOKE, "--version")
    for words in (
        "list",
        "render --check --recipe cpu-source",
        "render --check",
        "check --recipe vllm-openai --gpu h200",
    ):
        yield Row(f"`invoke {words}`", median(INVOKE, *words.split()), "`invoke --version`", start_up)
    times = []
    (scratch / "recipes").mkdir()
    for count in (20, 200):
        for number in range(count):
            (scratch / f"recipes/r{number}.yaml").write_text(f"extends: a100-triton\nenv: {{N: {number}}}\n")
        times.append(median(OVENPROOF, "list", cwd=scratch))
    yield Row("`list` with 200 more recipes", times[1], "with 20 more", times[0])
    run(INVOKE, "build", "-r", "cpu-source", *HOST_NETWORK)
    unchanged = median(INVOKE, "build", "-r", "cpu-source", "--set", "serve.args.max-num-seqs=3")
    yield Row("Build with only `serve` changed", unchanged)


def smoke(scratch: Path) -> Iterator[Row]:
    run(INVOKE, "build", "-r", "cpu-source", *HOST_NETWORK)
    run(INVOKE, "fetch", "-r", "cpu-source")
    seconds, printed = run(INVOKE, "smoke", "-r", "cpu-source", "--json")
    checks = [check["seconds"] for check in json.loads(printed)["verdicts"][0]["checks"]]
    yield Row("Smoke test", seconds, "the server's start and all its answers", sum(checks))
