"""The real parser of each shipped vLLM version has the last word on the recipes, and on our table."""

import json
import os
import shutil
import subprocess
from datetime import date

import pytest
from packaging.version import Version

from ovenproof.advice.check.case import Case
from ovenproof.advice.judge import judge
from ovenproof.advice.vllm import releases
from ovenproof.advice.vllm.case import VllmCase
from ovenproof.engines.vllm import spelled
from ovenproof.recipe import selection
from ovenproof.system.project import Project
from support.programs import need, output
from support.workspace import REPOSITORY

pytestmark = pytest.mark.full

RECIPES = selection.every(Project(REPOSITORY))
# A fork has no wheel, so its release stands in.
RELEASES = sorted({VllmCase(each.recipe).release.version for each in RECIPES}, key=Version)
# These releases set few upper bounds, and no longer import with today's dependencies.
AS_OF = {"0.10.1": date(2025, 8, 20), "0.10.2": date(2025, 9, 14)}
TRIALS = [
    {"swap-space": 16},
    {"disable-log-requests": True},
    {"disable-log-stats": False},
    {"no-enable-prefix-caching": True},
    {"enforce-eager": "yes"},
    {"tensor-parallel": 2},
    {"tensor-paralel-size": 2},
    {"tp": 2},
    {"max": 1},
    {"dtype": "bf16"},
    {"dtype": "half"},
    {"block-size": 48},
    {"max-model-len": "4k"},
    {"max-model-len": "1.5K"},
    {"max-model-len": "auto"},
    {"max-num-seqs": "4k"},
    {"max-num-seqs": True},
    {"max-num-seqs": [1, 2]},
    {"attention-backend": "TRITON_ATTN"},
    {"compilation-config": {"full_cuda_graph": True}},
    {"compilation-config": {"cudagraph_mode": "FULL"}},
    {"compilation-config.compile_size": 3},
    {"compilation-config": "fast"},
]
ASK_THE_PARSER = """
import argparse, json, sys
import vllm.platforms
from vllm.platforms.cpu import CpuPlatform
vllm.platforms._current_platform = CpuPlatform()  # A CUDA wheel finds no platform without a GPU.
from vllm import envs
from vllm.entrypoints.cli import serve

parser = serve.make_arg_parser(serve.FlexibleArgumentParser())

def accepts(words):
    try:
        parser.parse_args(["a-model", *words])
    except SystemExit:
        return False
    return True

actions = {name[2:]: each for name, each in parser._option_string_actions.items() if name.startswith("--")}
answer = {
    "accepts": [accepts(each) for each in json.load(sys.stdin)],
    "takes_value": {name: each.nargs != 0 for name, each in actions.items()},
    "choices": {name: [str(choice) for choice in each.choices or []] for name, each in actions.items()},
    "variables": list(envs.environment_variables),
}
print("\\n" + json.dumps(answer))
"""


def cases_of(version):
    """The shipped settings for this release by name, and then the trials on one of its recipes."""
    recipes = [each for each in RECIPES if VllmCase(each.recipe).release.version == version]
    shipped = {
        f"{each.name} {profile}": serve.args
        for each in recipes
        for profile, serve in [("", each.recipe.serve), *each.recipe.profiles.items()]
    }
    return shipped, [*shipped.values(), *TRIALS]


@pytest.fixture(scope="module", params=RELEASES)
def real(request, tmp_path_factory):
    """A version, and what its parser answers."""
    version, folder, uv = request.param, tmp_path_factory.mktemp("vllm"), need("uv")
    python = folder / "bin" / "python"
    try:
        output(uv, "venv", "--no-project", folder)
        dated = [f"--exclude-newer={AS_OF[version]}"] if version in AS_OF else []
        install = [uv, "pip", "install", "--python", python, "--only-binary=vllm", *dated, f"vllm=={version}"]
        result = subprocess.run(install, capture_output=True, text=True, check=False)
        if "No solution found" in result.stderr:
            pytest.skip(f"vLLM {version} has no wheel for this Python and platform")
        assert result.returncode == 0, result.stderr
        lines = json.dumps([spelled(args) for args in cases_of(version)[1]])
        answer = output(python, "-c", ASK_THE_PARSER, input=lines, env=os.environ | {"HF_HUB_OFFLINE": "1"})
    finally:
        shutil.rmtree(folder)  # Some 10 GB.
    return version, json.loads(answer.splitlines()[-1])


def test_vllm_parses_every_shipped_recipe_and_profile(real):
    version, answer = real
    shipped, _ = cases_of(version)
    assert dict(zip(shipped, answer["accepts"], strict=False)) == dict.fromkeys(shipped, True)


def test_check_has_an_error_exactly_where_the_parser_has_one(real, workspace):
    version, answer = real
    accepted = {}
    for args in TRIALS:
        recipe = {"base": "an-image", "engine": {"version": version}, "serve": {"args": args}}
        findings = judge(Case(workspace.load(workspace.recipe("trial", recipe)).recipe), "launch")
        accepted[json.dumps(args)] = all(each.severity != "error" for each in findings)
    assert accepted == dict(zip(accepted, answer["accepts"][-len(TRIALS) :], strict=True))


def test_the_table_is_what_the_parser_has(real):
    version, answer = real
    release = releases.Release(version)
    kinds = {name: kind.removeprefix("deprecated ").split() for name, kind in release["flags"].items()}
    takes_value = {name: kind[0] not in ("toggle", "switch") for name, kind in kinds.items()}
    takes_value |= {f"no-{name}": False for name, kind in kinds.items() if kind[0] == "toggle"}
    assert takes_value | {"help": False} == answer["takes_value"]
    refused = {
        name: set(answer["choices"][name]) - {*kind[1:], "None"}
        for name, kind in kinds.items()
        if kind[0] == "choice"
    }
    assert not any(refused.values()), refused
    assert {name for name in answer["variables"] if name.startswith("VLLM_")} <= set(release["variables"])
