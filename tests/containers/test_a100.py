"""The real A100 images, as far as a machine with no GPU can try them."""

import pytest

from support.containers import inside, packages, tags

pytestmark = pytest.mark.full

STABLE = "a100-triton-stable"
VLLM = "/usr/local/lib/python3*/*-packages/vllm"
HOUR = 3600


@pytest.fixture(scope="module")
def stable(checkout, tool):
    return checkout.json("build", "--recipe", STABLE, "--host-network", timeout=HOUR)["tag"]


def test_no_stub_driver_and_no_nvcc_is_in_the_image(stable, tool):
    assert inside(tool, stable, "find", "/", "-xdev", "-name", "libcuda.so*", "-o", "-name", "nvcc") == ""


def test_smoke_with_no_gpu_says_what_to_do_next(stable, checkout):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "sbatch job.sh --canary" in checkout.error("smoke", "--recipe", STABLE, env=hidden)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"run": [f"rm {VLLM}/_moe_C*"]}, "no file matches vllm/_moe_C"),
        (
            {"accelerator": {"kind": "cuda", "archs": ["7.0"]}},
            "_C_stable_libtorch.abi3.so has no code for 7.0",
        ),
        ({"torch": {"version": "2.10.0", "companions": []}}, "does not load with torch 2.10.0"),
        (
            {"run": [f"sed -i 's/tl.dot(/tl.dit(/' {VLLM}/v1/attention/ops/triton_unified_attention.py"]},
            "Triton attention does not load or compile for 8.0",
        ),
    ],
    ids=["missing library", "wrong architecture", "old torch", "broken kernel"],
)
def test_verify_refuses_a_damaged_image(stable, tidy, tool, name, changes, words):
    sound = {
        "base": stable,
        "accelerator": {"kind": "cuda", "archs": ["8.0"]},
        "engine": {"name": "vllm"},
        "verify": {"triton_attention": True},
    }
    tidy.recipe(name, sound | changes)
    assert words in tidy.error("build", "--recipe", name, "--host-network")
    assert tags(tool, name) == []


def test_the_nightly_recipe_takes_the_newest_real_torch_with_no_compile(tidy, indexes, tool, name):
    indexes.mirror("real/nightly/cu132", "torch", "torchvision", "torchaudio")
    torch = tidy.load("a100-triton").recipe.torch.model_dump(exclude_defaults=True)
    torch["mirror"] = f"{indexes.url}/real"
    tidy.recipe(
        name, {"extends": "a100-triton", "base": "debootstrap:trixie", "python": "3.13", "torch": torch}
    )
    result = tidy.run("build", "--recipe", name, "--host-network", timeout=HOUR)
    assert "Take the compiled libraries of vllm 0.35.0" in result.stderr

    (wheel,) = indexes.root.glob("real/nightly/cu132/torch/*.whl")
    newest = packages(tool, f"ovenproof/{name}")["torch"]
    assert newest == wheel.name.split("-")[1] != tidy.load(STABLE).recipe.torch.version
