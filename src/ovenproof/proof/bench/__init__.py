"""Load tests. vLLM's own client makes the load, from inside the image."""

import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from ovenproof.recipe.serving import Workload
from ovenproof.run.launch import MODEL, Launch


def load_test(
    launch: Launch, model_name: str, workloads: Mapping[str, Workload], levels: Sequence[int] = ()
) -> list[str]:
    """The command that the probe runs after its checks; none if the image has no client or no workload."""
    if not (launch.server.load_client and workloads):
        return []
    loads = []
    for name, workload in workloads.items():
        for level in levels or [workload.concurrency]:
            flags = {
                "model": model_name,
                "tokenizer": MODEL if launch.weights else launch.model,
                "dataset-name": "random",
                "random-input-len": workload.input,
                "random-output-len": workload.output,
                "num-prompts": workload.prompts,
                "max-concurrency": level,
                # New prompts each time, or the prefix cache would answer for the next level.
                "seed": zlib.crc32(f"{name} {level}".encode()),
            }
            words = [
                *(f"--{flag}={value}" for flag, value in flags.items()),
                *["--ignore-eos"] * workload.ignore_eos,
            ]
            command = [*launch.server.load_client, "--disable-tqdm", *words]
            loads.append(
                {**workload.model_dump(), "workload": name, "concurrency": level, "command": command}
            )
    return [
        "python3",
        "-c",
        Path(__file__).with_name("in_image.py").read_text(encoding="utf-8"),
        json.dumps(loads),
    ]
