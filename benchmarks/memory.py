"""Holds the memory that `check` works out against what vLLM logged, and prints a Markdown table.

    .venv/bin/python benchmarks/memory.py

It needs no GPU and no network. The logged figures and their sources are in memory.yaml.
"""

import json
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ovenproof.advice import cases
from ovenproof.advice.check.target import Target
from ovenproof.advice.findings import MemoryFinding
from ovenproof.advice.judge import judge
from ovenproof.recipe.choices import Choices
from ovenproof.system.host import Gpu
from ovenproof.system.project import Project

FIGURES = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
GIB = 2**30


@dataclass(frozen=True)
class Comparison:
    start: dict[str, Any]
    finding: MemoryFinding

    @property
    def cache_error(self) -> float | None:
        logged = self.start["logged"].get("bytes_per_token")
        memory = self.finding.memory
        return memory.cache / memory.context / logged - 1 if logged else None

    @property
    def capacity_error(self) -> float | None:
        logged, memory = self.start["logged"], self.finding.memory
        if "requests" in logged:
            return memory.requests / logged["requests"] - 1
        if "cache_gib" in logged:
            return (memory.budget - memory.weights - memory.working) / GIB / logged["cache_gib"] - 1
        return None


def compare(start: dict[str, Any], folder: Path) -> Comparison:
    """Judge one start from a folder that has only the model's config and an index."""
    model = start["model"]
    if known := FIGURES["models"].get(model):
        (folder / "config.json").write_text(json.dumps(known["config"]))
        index = {"metadata": {"total_size": known["bytes"]}, "weight_map": {}}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
        model = str(folder)
    recipe = {
        "base": f"vllm/vllm-openai:v{start['vllm']}",
        "accelerator": {"kind": "cuda"},
        "serve": {"model": model, "args": start["args"]},
    }
    (folder / "start.yaml").write_text(json.dumps(recipe))
    resolved = Choices(Project(folder)).resolve(str(folder / "start.yaml"))
    card = Gpu("cuda", start["card"], **FIGURES["cards"][start["card"]])
    findings = judge(cases.case_of(resolved, Target(card)), "launch")
    (finding,) = [finding for finding in findings if isinstance(finding, MemoryFinding)]
    return Comparison(start, finding)


def summary(name: str, errors: list[float | None], tolerance: float) -> str:
    sizes = [abs(error) for error in errors if error is not None]
    close = sum(size <= tolerance for size in sizes)
    return (
        f"{name}: {close} of {len(sizes)} within {tolerance:.0%}; "
        f"median error {statistics.median(sizes):.1%}, largest {max(sizes):.1%}"
    )


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="ovenproof-benchmark-") as scratch:
        rows = [compare(start, Path(scratch)) for start in FIGURES["starts"]]
    print("| Model | vLLM | Card | Cache | Capacity | Start | `check` |\n|---|---|---|---|---|---|---|")
    for row in rows:
        errors = ["" if error is None else f"{error:+.1%}" for error in (row.cache_error, row.capacity_error)]
        start, verdict = row.start, f"{row.finding.severity} {row.finding.id}"
        cells = [
            start["model"],
            start["vllm"],
            start["card"],
            *errors,
            start.get("failure", "started"),
            verdict,
        ]
        print(f"| {' | '.join(cells)} |")
    failed = [row for row in rows if row.start.get("failure", "unknown") != "unknown"]
    started = [row.finding.severity for row in rows if "failure" not in row.start]
    named = sum(row.finding.id == row.start["failure"] for row in failed)
    print()
    print(summary("Cache for a token", [row.cache_error for row in rows], 0.05))
    print(summary("Capacity", [row.capacity_error for row in rows], 0.1))
    print(f"Failed starts: {named} of {len(failed)} foreseen, with the right cause")
    refused, warned = started.count("error"), started.count("warning")
    print(f"Good starts: of {len(started)}, {refused} refused and {warned} warned of")


if __name__ == "__main__":
    main()
