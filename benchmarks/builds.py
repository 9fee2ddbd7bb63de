"""A build and three edits, beside a Dockerfile written by hand; and how soon each image's SIF answers."""

import json
import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import Request, urlopen

from measure import ENVIRONMENT, HOST_NETWORK, OVENPROOF, ROOT, Row, apptainer_build, run

from ovenproof.image.builder import buildkit_client, secret_file
from ovenproof.image.host_settings import host_settings

BASELINE = "single-stage"
BYTECODE = "find /usr/local -name '*.pyc' -printf '%s\\n'"


@dataclass
class Pair:
    """A copy of cpu-source, without its lock as the baseline has none, and the baseline."""

    folder: Path
    name: str = f"benchmark-{uuid.uuid4().hex[:8]}"
    baselines: list[str] = field(default_factory=list)

    def ovenproof(self, task: str, *words: str) -> tuple[float, str]:
        return run(OVENPROOF, task, "--recipe", f"./{self.name}.yaml", *words, cwd=self.folder)

    def edit(self, old: str, new: str) -> None:
        path = self.folder / f"{self.name}.yaml"
        before, _, after = path.read_text().partition(old)
        assert after, f"cpu-source no longer has {old}"
        path.write_text(before + new + after)

    def build(self, work: str, *options: str, arguments: tuple[str, ...] = ()) -> Row:
        ours = self.ovenproof("build", *options, *HOST_NETWORK)[0]
        self.baselines.append(f"{self.name}:{len(self.baselines)}")
        with secret_file(host_settings(os.environ)) as secret:
            theirs = run(
                *(*buildkit_client(), "--file", Path(__file__).with_name(f"{BASELINE}.Dockerfile")),
                *(f"--secret=id=host,src={secret}", "--tag", self.baselines[-1], *options),
                *(["--network=host"] if HOST_NETWORK else []),
                *(f"--build-arg={each}" for each in arguments),
                self.folder / "patches",
            )
        return Row(f"{work} ({self._compiled()})", ours, BASELINE, theirs.seconds)

    def _compiled(self) -> str:
        log = (self.folder / "images" / self.name / "build.log").read_text()
        hits = re.search(r"Hits: +(\d+) */ *(\d+)", log)
        return f"{hits[1]} of {hits[2]} objects from ccache" if hits else "no compile"


def builds(scratch: Path) -> Iterator[Row]:
    pair = Pair(scratch)
    shutil.copytree(ROOT / "recipes/patches", scratch / "patches")
    shutil.copy(ROOT / "recipes/cpu-source.yaml", scratch / f"{pair.name}.yaml")
    try:
        yield pair.build("First build", "--no-cache")
        yield from _sizes(f"ovenproof/{pair.name}", pair.baselines[0])
        yield from _edits(pair)
        yield _starts(pair)
    finally:
        pair.ovenproof("clean")
        subprocess.run(["docker", "rmi", *pair.baselines], capture_output=True, check=False)


def _sizes(*images: str) -> Iterator[Row]:
    ours, theirs = (int(run("docker", "inspect", "--format={{.Size}}", each).output) / 1e6 for each in images)
    yield Row("Image size", ours, BASELINE, theirs, "MB")
    listings = (run("docker", "run", "--rm", "--entrypoint=sh", each, "-c", BYTECODE) for each in images)
    our_share, their_share = (sum(map(int, each.output.split())) / 1e6 for each in listings)
    yield Row("The same, bytecode aside", ours - our_share, BASELINE, theirs - their_share, "MB")


def _edits(pair: Pair) -> Iterator[Row]:
    arguments = ("TRANSFORMERS=4.55.4", "MORE=humanize")
    pair.edit("transformers==4.55.2", "transformers==4.55.4")
    yield pair.build("Another transformers pin", arguments=arguments[:1])
    pair.edit("pip: [", "pip: [humanize, ")
    yield pair.build("One more package", arguments=arguments)
    patch = f"--- /dev/null\n+++ b/vllm/note.py\n@@ -0,0 +1 @@\n+# {pair.name}\n"
    (pair.folder / "patches/note.patch").write_text(patch)
    pair.edit("patches: [", "patches: [patches/note.patch, ")
    yield pair.build("A Python-only patch to vLLM", arguments=arguments)


def _starts(pair: Pair) -> Row:
    """Both under our launch script, in turns."""
    ours, theirs = json.loads(pair.ovenproof("sif", "--json")[1])["path"], pair.folder / "baseline.sif"
    apptainer_build(pair.baselines[-1], theirs)
    pair.ovenproof("fetch")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    script = pair.ovenproof("serve", "--runtime=apptainer", f"--port={port}", "--print-command")[1]
    assert ours in script
    turns = [
        [_first_answer(script.replace(ours, str(sif)), port) for sif in (ours, theirs)] for _ in range(3)
    ]
    our_time, their_time = map(statistics.median, zip(*turns, strict=True))
    return Row("SIF start to first answer", our_time, f"{BASELINE}, converted by Apptainer", their_time)


def _first_answer(script: str, port: int) -> float:
    body = json.dumps({"prompt": "The capital of Portugal is", "max_tokens": 1}).encode()
    question = Request(f"http://127.0.0.1:{port}/v1/completions", body, {"Content-Type": "application/json"})
    start, quiet = time.monotonic(), {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(["bash", "-c", script], env=ENVIRONMENT, process_group=0, **quiet) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urlopen(question):
                    return time.monotonic() - start
                time.sleep(0.1)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGTERM)
    raise SystemExit(f"The server ended before it answered:\n{script}")
