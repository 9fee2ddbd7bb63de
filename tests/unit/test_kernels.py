"""What `verify` makes of an image's compiled libraries."""

import json
import subprocess
import sys

import pytest

from ovenproof.engines.vllm import Vllm
from ovenproof.render import in_image
from ovenproof.render.in_image.native.library import Library
from ovenproof.render.plan import plan
from support.native import library

DRIVER = {"calls": ["cuTensorMapEncodeTiled"], "needs": ["libcuda.so.1"]}


@pytest.mark.parametrize(
    ("units", "arch", "runs"),
    [
        (["sm_80"], "8.0", True),
        (["sm_80"], "8.6", True),
        (["sm_86"], "8.0", False),
        (["sm_80"], "9.0", False),
        (["sm_80", "sm_90"], "9.0a", True),
        (["sm_100"], "12.0", False),
        (["sm_80 compute_80", "sm_80 compute_80"], "9.0", True),
        (["sm_80 compute_80", "sm_80"], "9.0", False),
        (["compute_90"], "8.0+PTX", False),
        (["sm_90", "sm_80 compute_80"], "8.0", False),
        (["sm_86", "sm_80 compute_80"], "8.0", False),
        (["sm_80 sm_120 compute_120", "sm_90"], "8.0", True),
        ([], "8.0", False),
    ],
)
def test_which_gpus_find_code(units, arch, runs):
    assert Library(library(units)).runs_on(arch) == runs


@pytest.fixture
def verify(workspace):
    """Run the script as a build does, on a sound vLLM with some files changed or, for None, removed."""

    def run(changes=(), archs=("8.0",), required=True):
        files = {
            "torch/__init__.py": "__version__ = '2.9.0'",
            "vllm/__init__.py": "",
            "vllm/_C_stable_libtorch.abi3.so": library(["sm_80"], **DRIVER),
            "vllm/_moe_C_stable_libtorch.abi3.so": library(["sm_80"]),
            "vllm/vllm_flash_attn/_vllm_fa3_C.abi3.so": library(["sm_90"]),
            **dict(changes),
        }
        for name, content in files.items():
            if content is not None:
                workspace.write(f"site/{name}", content)
        settings = {"kernels": Vllm.kernel_libraries, "libraries": Vllm.other_libraries, "archs": archs}
        settings |= {"modules": Vllm.library_modules, "required": required}
        (workspace.root / "tmp").mkdir()
        env = {
            "PYTHONPATH": workspace.root / "site",
            "TMPDIR": workspace.root / "tmp",
            "PATH": "/usr/bin:/bin",
        }
        command = [sys.executable, "-B", "-m", "native.kernels", json.dumps(settings)]
        return subprocess.run(command, cwd=in_image.__path__[0], env=env, capture_output=True, text=True)

    return run


def test_sound_libraries_load_against_a_stub_that_is_gone_afterwards(verify, workspace):
    result = verify()
    assert result.returncode == 0, result.stderr
    assert "_moe_C_stable_libtorch.abi3.so has code for 8.0" in result.stdout
    assert list((workspace.root / "tmp").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "made_of", "words"),
    [
        ("_moe_C_stable_libtorch", None, "no file matches vllm/_moe_C"),
        ("_C_stable_libtorch", None, "no file matches vllm/_C"),
        ("_C_stable_libtorch", {"units": ["sm_90"]}, "has no code for 8.0: it was compiled for 9.0"),
        ("_C_stable_libtorch", {}, "it was compiled for no GPU"),
        (
            "_moe_C_stable_libtorch",
            {"units": ["sm_80"], "calls": ["aoti_torch_newer"]},
            "does not load with torch 2.9.0: undefined symbol: aoti_torch_newer",
        ),
        ("vllm_flash_attn/_vllm_fa3_C", {"needs": ["libcudart.so.99"]}, "libcudart.so.99: cannot open"),
    ],
)
def test_an_image_whose_kernels_would_not_run_is_refused(verify, name, made_of, words):
    result = verify({f"vllm/{name}.abi3.so": None if made_of is None else library(**made_of)})
    assert result.returncode == 1
    assert words in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("length", [0, 3, 2000])
def test_a_library_that_is_cut_short_is_refused(verify, length):
    result = verify({"vllm/_C_stable_libtorch.abi3.so": library(["sm_80"])[:length]})
    assert "_C_stable_libtorch.abi3.so is damaged" in result.stderr


def test_a_vllm_that_insists_on_flash_attention_must_have_it(verify):
    result = verify({"vllm/vllm_flash_attn/__init__.py": "raise ImportError('It needs _vllm_fa2_C.')"})
    assert "`import vllm.vllm_flash_attn` fails: It needs _vllm_fa2_C." in result.stderr


def test_a_recipe_with_no_engine_is_held_to_the_packages_that_it_has(verify):
    result = verify({"torch/__init__.py": "", "vllm/_moe_C_stable_libtorch.abi3.so": None}, required=False)
    assert "no file matches vllm/_moe_C" in result.stderr


def test_every_architecture_of_the_recipe_counts(verify):
    assert "has no code for 7.5, 9.0" in verify(archs=["7.5", "8.9", "9.0"]).stderr


def test_every_cuda_recipe_verifies_its_kernels_and_no_other_does(workspace):
    for row in workspace.json("list"):
        recipe = workspace.load(row["name"]).recipe
        last_step = " ".join(plan("r", recipe).final.steps[-1].commands)
        assert ("native.kernels" in last_step) == (recipe.accelerator.kind == "cuda")
        assert ("native.triton_attention 8.0" in last_step) == (recipe.accelerator.archs == ("8.0",))
