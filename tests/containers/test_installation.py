"""ovenproof as a package, outside the checkout."""

import json
import sys

import pytest

from support.programs import need, output
from support.workspace import REPOSITORY


@pytest.fixture(params=["wheel", pytest.param("git", marks=pytest.mark.full)])
def installed(request, tmp_path):
    venv, uv = tmp_path / "venv", need("uv")
    output(uv, "venv", "--seed", "--python", sys.executable, venv)
    if request.param == "wheel":
        output(uv, "build", "--out-dir", tmp_path / "dist", REPOSITORY)
        output(uv, "pip", "install", "--python", venv, *tmp_path.glob("dist/*.whl"))
    else:
        output(venv / "bin/pip", "install", f"git+file://{REPOSITORY}")
    return venv / "bin/ovenproof"


def test_it_has_the_built_in_recipes_and_finds_the_same_image(request, installed, workspace, cpu_source):
    def run(*words):
        return output(installed, *words, cwd=workspace.root)

    listed = {each["name"]: each["path"] for each in json.loads(run("list", "--json"))}
    assert "site-packages" in listed["cpu-source"]
    built = json.loads(run("build", "--recipe", "cpu-source", "--json"))
    assert (built["id"], built["rebuilt"]) == (cpu_source["id"], False)
    if request.config.getoption("--full"):
        assert "PASSED cpu-source" in run("smoke", "--recipe", "cpu-source")

    run("init", "--recipe", "ours", "--extends", "cpu-source")
    run("render")
    assert any(workspace.root.glob("dockerfiles/ours/build-files/*.patch"))
    assert "#SBATCH --job-name=ours" in run("slurm", "--recipe", "ours", "--site", "generic")
