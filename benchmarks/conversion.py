"""From an image to a SIF."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import HOST_NETWORK, INVOKE, Row, apptainer_build, run

from ovenproof.image.sif import squash

PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def sif(scratch: Path, recipe: str = "cpu-source") -> Iterator[Row]:
    image = json.loads(run(INVOKE, "build", "-r", recipe, "--json", *HOST_NETWORK).output)["tag"]
    ours, theirs, work = scratch / "ours.sif", scratch / "theirs.sif", f"`{recipe}` to SIF"
    converting, printed = run(
        sys.executable, "-c", PEAK_MEMORY, INVOKE, "sif", "--image", image, "--out", ours
    )
    yield Row("Memory of its largest process", int(printed.split()[-1]) / 1024, unit="MiB")
    yield Row(work, converting, "`apptainer build docker-daemon:`", apptainer_build(image, theirs))
    yield Row("The SIF's size", ours.stat().st_size / 1e6, "the same", theirs.stat().st_size / 1e6, "MB")
    if recipe == "cpu-source":
        yield from (Row(work, converting, *each) for each in _lesser_baselines(image, scratch))


def large_sif(scratch: Path) -> Iterator[Row]:
    return sif(scratch, "cuda-slim")


def _lesser_baselines(image: str, scratch: Path) -> Iterator[tuple[str, float]]:
    compression = squash.compression_options("gzip")
    as_ours = f"--mksquashfs-args={' '.join(compression)}"
    yield "`apptainer build` at our gzip level", apptainer_build(image, scratch / "theirs.sif", as_ours)
    container = run("docker", "create", image).output.strip()
    yield (
        "`docker export` alone",
        run("docker", "export", "--output", scratch / "image.tar", container).seconds,
    )
    run("docker", "rm", container)
    squashing = [squash.mksquashfs(), "-", "alone.squashfs", *compression, *squash.MEMORY, "-tar", "-quiet"]
    yield (
        "mksquashfs alone, on a ready tar",
        run("sh", "-c", '"$@" <image.tar', "sh", *squashing, cwd=scratch).seconds,
    )
