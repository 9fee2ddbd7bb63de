"""Whatever stops a conversion, the previous SIF stays whole, nothing is left, and the next run works."""

import os
import random
import shutil
import signal
import subprocess
import tarfile
import time
import uuid
from pathlib import Path

import pytest

from ovenproof.image.sif import squash
from ovenproof.system import process
from support.programs import need, output
from support.sifs import removing_images
from support.workspace import OVENPROOF

NOISE_MB = 16


@pytest.fixture(scope="module")
def image(tool, tmp_path_factory):
    """One file that does not compress, and no shell."""
    folder, name = tmp_path_factory.mktemp("noise"), f"ovenproof/test-{uuid.uuid4().hex[:10]}"
    (folder / "noise").write_bytes(random.Random(1).randbytes(NOISE_MB * 2**20))
    with tarfile.open(folder / "image.tar", "w") as tar:
        tar.add(folder / "noise", "noise")
    with removing_images(tool, name):
        output(tool, "import", "--change", f"LABEL test={name}", folder / "image.tar", f"{name}:latest")
        yield name


@pytest.fixture
def previous(workspace, image):
    """A SIF that the next conversion would replace, since that one takes gzip."""
    return workspace.json("sif", "--image", image, "--compression", "zstd")


def in_front_of(workspace, program, script):
    """Variables under which `script` is run in the place of `program`, with the real one as $real."""
    real = squash.mksquashfs() if program == "mksquashfs" else shutil.which(program)
    path = workspace.write(f"bin/{program}", f"#!/bin/sh\nreal='{real}'\n{script}\n")
    path.chmod(0o755)
    return {"PATH": f"{path.parent}{os.pathsep}{os.environ['PATH']}"}


def paused(workspace):
    """Holds the stream after 2 MB, for as long as the file `held` exists."""
    script = """
[ "$1" != -version ] || exec "$real" -version
{ head -c 2000000; until [ -e "$2" ]; do sleep 0.05; done
  echo $$ >pid; mv pid held; while [ -e held ]; do sleep 0.05; done; cat; } | "$real" "$@"
"""
    return in_front_of(workspace, "mksquashfs", script)


def wait_until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


def leftovers(tool, image, workspace):
    containers = output(tool, "ps", "--all", "--quiet", "--filter", f"label=test={image}").split()
    return [*containers, *workspace.root.rglob("*.partial")]


def assert_recovers(tool, image, workspace, previous):
    assert output("sha256sum", previous["path"]).split()[0] == previous["sha256"]
    assert workspace.json("sif", "--image", image)["compression"] == "gzip"
    assert leftovers(tool, image, workspace) == []


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda each: each.name
)
def test_a_signal(tool, image, workspace, previous, number):
    held = workspace.root / "held"
    with workspace.start("sif", "--image", image, env=paused(workspace)) as run:
        wait_until(held.exists)
        squashing = int(held.read_text())
        run.send_signal(number)
        run.wait()
        held.unlink()
        said = run.stderr.read()
    wait_until(lambda: process.identity(squashing) is None)
    if number != signal.SIGKILL:
        assert (run.returncode, said.splitlines()[-1]) == (128 + number, f"Stopped by {number.name}.")
        assert leftovers(tool, image, workspace) == []
    assert_recovers(tool, image, workspace, previous)


def test_a_second_run_waits_and_then_converts_nothing(image, workspace):
    held = workspace.root / "held"
    with workspace.start("sif", "--image", image, env=paused(workspace)) as first:
        wait_until(held.exists)
        with workspace.start("sif", "--image", image) as second:
            waiting = second.stderr.readline()
            held.unlink()
            results = [each.communicate()[0].splitlines()[1].split() for each in (first, second)]
    assert "Waiting for another ovenproof" in waiting
    assert [(each[1], each[-1]) for each in results] == [
        ("made", results[0][-1]),
        ("current", results[0][-1]),
    ]


def test_an_engine_that_stops_in_the_middle(tool, image, workspace, previous):
    script = '[ "$1" = export ] || exec "$real" "$@"\n"$real" "$@" | head -c 3000000'
    said = workspace.error("sif", "--image", image, env=in_front_of(workspace, tool, script))
    assert f"{tool} stopped in the middle of the export" in said
    assert leftovers(tool, image, workspace) == []
    assert_recovers(tool, image, workspace, previous)


@pytest.mark.parametrize(("share", "message"), [(0.25, "The SIF needs"), (0.75, "filled up")])
def test_a_full_disk(tool, image, workspace, share, message):
    if tool == "podman" and os.getuid():
        pytest.skip("rootless Podman cannot run inside another user namespace")
    script = f'mkdir small; mount -t tmpfs -o size={int(NOISE_MB * share)}m none small; "$@"; ls -A small'
    private = [need("unshare"), "--mount", *(["--map-root-user"] if os.getuid() else [])]
    command = [*private, "sh", "-c", script, "sh", OVENPROOF, "sif", "--image", image, "--out", "small/a.sif"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert result.stdout == ""
    assert leftovers(tool, image, workspace) == []


def test_an_image_that_the_engine_lacks(tool, workspace, name):
    assert f"{tool} has no image {name}" in workspace.error("sif", "--image", name)
    assert not workspace.project.images.exists()


@pytest.mark.slow
def test_a_recipes_sif_follows_its_image_and_outlives_it(tool, image, workspace, name):
    workspace.recipe(name, {"base": image})
    with removing_images(tool, f"ovenproof/{name}"):
        first = workspace.json("sif", "--recipe", name)
        assert (first["rebuilt"], Path(first["path"])) == (True, workspace.project.outputs(name).sif)
        assert workspace.json("sif", "--recipe", name, "--out", "a copy.sif")["sha256"] == first["sha256"]
        rebuilt = workspace.json("build", "--recipe", name, "--no-cache")["id"]
        second = workspace.json("sif", "--recipe", name)
        subprocess.run([tool, "rmi", first["image_id"]], capture_output=True, check=False)  # Now untagged.
        assert first["image_id"] != second["image_id"] == rebuilt
    assert not workspace.json("sif", "--recipe", name)["rebuilt"]
