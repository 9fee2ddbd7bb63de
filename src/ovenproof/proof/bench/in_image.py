"""Runs `vllm bench serve` once for each load, and prints the results as JSON.

Usage: in_image.py LOADS_JSON URL
"""

import json
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any


def measure(load: dict[str, Any], url: str) -> dict[str, Any]:
    print(f"ovenproof: measuring {load['workload']} at concurrency {load['concurrency']}", file=sys.stderr)
    command = load.pop("command")
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder, "result.json")
        where = ["--base-url", url, "--save-result", "--result-filename", str(saved)]
        subprocess.run([*command, *where], stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)
        result = json.loads(saved.read_text()) if saved.exists() else {}
    figures = {
        name: value for name, value in result.items() if name.endswith(("_ms", "_throughput", "duration"))
    }
    return {
        **load,
        "client": metadata.version("vllm"),
        "failed": load["prompts"] - result.get("completed", 0),
        "figures": figures,
    }


if __name__ == "__main__":
    print(json.dumps([measure(load, sys.argv[2]) for load in json.loads(sys.argv[1])]))
