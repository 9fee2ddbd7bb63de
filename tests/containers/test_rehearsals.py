"""Recipes whose bases need a registry run their own steps here, on Debian and against small upstreams.

This shows that the steps do what they should. It does not show that the real sources compile.
"""

import json
from datetime import date, timedelta

import pytest

from support.containers import inside, inspect, packages
from support.native import c_source, library
from support.serving import FAULTY_SERVER
from support.upstream import NEW

pytestmark = pytest.mark.slow

SETUP = """
import json, os, torch
from setuptools import Extension, setup
seen = {name: os.environ.get(name) for name in ("TORCH_CUDA_ARCH_LIST", "MAX_JOBS", "VLLM_TARGET_DEVICE")}
open("vllm/compiled.py", "w").write(f"print({json.dumps({**seen, 'torch': torch.__version__})!r})")
setup(
    name="vllm", version=os.environ["SETUPTOOLS_SCM_PRETEND_VERSION"],
    packages=["vllm", "vllm.entrypoints.cli"],
    ext_modules=[Extension(f"vllm.{name}", ["kernel.c"]) for name in ("_C", "_moe_C")],
    install_requires=open("requirements/common.txt").read().split() + ["torch==2.7.1"],
    entry_points={"console_scripts": ["vllm = vllm:main"]},
)
"""
DROP_TORCH = """
import pathlib
for path in pathlib.Path("requirements").rglob("*.txt"):
    path.write_text("".join(line for line in path.open() if "xformers" not in line and "torch" not in line))
"""
EVERY_GPU = ["sm_75 sm_80 sm_90 sm_100 sm_120"]
# The stand-ins have no Triton kernel to compile.
NO_ATTENTION = {"triton_attention": False}
KERNEL_MODULES = [
    "__init__",
    "matmul_ogs",
    "routing",
    "swiglu",
    "tensor",
    "tensor_details/__init__",
    "tensor_details/layout",
]


def vllm_source(script, build_requirements, dependencies):
    """Like the real one, it asks for a torch of its own to build and to run."""
    return {
        "pyproject.toml": '[build-system]\nrequires = ["setuptools", "torch==2.7.1"]\n',
        "setup.py": SETUP,
        "kernel.c": "#include <Python.h>\n" + c_source(["sm_80"]),
        "vllm/entrypoints/cli/serve.py": "",
        "vllm/__init__.py": FAULTY_SERVER.read_text(),
        "requirements/common.txt": f"{dependencies}\nxformers==0.0.31\n",
        build_requirements: "torch==2.7.1\nsetuptools\n",
        script: DROP_TORCH,
    }


def torch_files(version):
    return {
        "torch/__init__.py": f"__version__ = {version!r}",
        "torch/lib/libtorch_cuda.so": library(EVERY_GPU),
    }


def publish_nightly(indexes, channel, day):
    version = f"2.15.0.dev{day:%Y%m%d}+cu132"
    indexes.wheel(channel, "pytorch-triton", "3.9.0", {"triton/__init__.py": ""})
    indexes.wheel(channel, "torch", version, torch_files(version), requires=["pytorch-triton"])
    for companion in ("torchvision", "torchaudio"):
        indexes.wheel(channel, companion, version, requires=[f"torch=={version.partition('+')[0]}"])
    return version


@pytest.fixture(scope="module")
def upstreams(indexes):
    for version, triton in (("2.7.1", "3.3.1"), ("2.8.0", "3.4.0")):
        indexes.wheel("simple", "triton", triton)
        indexes.wheel("simple", "torch", version, torch_files(version), requires=[f"triton=={triton}"])
        indexes.wheel("simple", "torchvision", version, requires=[f"torch=={version}"])
    for name, old, new in (("transformers", "4.55.0", "5.0.0"), ("mcp", "1.12.0", "2.0.0")):
        indexes.wheel("simple", name, old)
        indexes.wheel("simple", name, new, uploaded=NEW)
    indexes.wheel("simple", "triton-kernels", "0.1.0")
    return indexes


@pytest.fixture(scope="module")
def vocabulary(indexes):
    return indexes.harmony_vocabulary()


@pytest.fixture
def rehearse(tidy, upstreams, name):
    tidy.env["PIP_INDEX_URL"] = f"{upstreams.url}/simple"

    def build(recipe, *words, **changes):
        tidy.recipe(name, {"extends": recipe, "base": "debootstrap:trixie", "python": "3.13", **changes})
        return tidy.json("build", "--recipe", name, "--host-network", *words)

    return build


def from_here(workspace, recipe, url):
    (file,) = workspace.load(recipe).recipe.files
    return [{"url": url, "sha256": file.sha256, "to": file.to}]


def compiled_with(tool, image):
    return json.loads(inside(tool, image, "python3", "-m", "vllm.compiled"))


def test_a100_triton_follows_the_nightly_only_when_asked(rehearse, tidy, upstreams, tool, name):
    channel, today = "channels/nightly/cu132", date.today()
    first = publish_nightly(upstreams, channel, today - timedelta(days=1))
    source = vllm_source("tools/use_existing_torch.py", "requirements/build/cuda.txt", "openai-harmony")
    torch = tidy.load("a100-triton").recipe.torch.model_dump(exclude_defaults=True)
    for_the_real_source = dict.fromkeys(["precompiled", "before_compile", "pip"])
    changes = {
        "torch": {**torch, "mirror": f"{upstreams.url}/channels"},
        "sources": {
            "vllm": {"sha256": upstreams.sdist("simple", "vllm", "0.35.0", source), **for_the_real_source}
        },
        "resolve": {"exclude": ["xformers"]},
        "verify": NO_ATTENTION,
    }

    built = rehearse("a100-triton", **changes)
    installed = packages(tool, built["tag"])
    assert [installed[each] for each in ("torch", "torchvision", "torchaudio", "vllm")] == [
        *[first] * 3,
        "0.35.0",
    ]
    assert [each for each in installed if "triton" in each] == ["pytorch-triton"]
    seen = compiled_with(tool, built["tag"])
    assert (seen["torch"], seen["TORCH_CUDA_ARCH_LIST"], seen["VLLM_TARGET_DEVICE"]) == (first, "8.0", "cuda")
    assert int(seen["MAX_JOBS"]) >= 1

    second = publish_nightly(upstreams, channel, today)
    assert rehearse("a100-triton", **changes)["id"] == built["id"]
    fresh = rehearse("a100-triton", "--fresh", **changes)
    assert compiled_with(tool, fresh["tag"])["torch"] == packages(tool, fresh["tag"])["torch"] == second

    log = tidy.root / "images" / name / "build.log"
    slow = ["==> Compile vllm\n", "==> Install the sources' dependencies\n"]
    assert all(step in log.read_text() for step in slow)
    added = rehearse("a100-triton", **changes, pip=["mcp"], env={"A": "b"})
    assert packages(tool, added["tag"])["mcp"] == "2.0.0"
    assert not any(step in log.read_text() for step in slow)


def test_a_patch_or_a_new_pin_installs_no_dependency_again(tidy, upstreams, tool, name):
    upstreams.wheel("simple", "uses-mcp", "1.0", requires=["mcp"])
    about = "[project]\nname = 'app'\nversion = '1'\ndependencies = ['uses-mcp']\n"
    about += f"description = '{name}'\noptional-dependencies.more = ['not-on-any-index']\n"
    upstreams.sdist("simple", name.replace("-", "_"), "1", {"pyproject.toml": about, "app.py": ""})
    sources = {"app": {"sdist": f"{name}==1"}}
    tidy.recipe(name, {"base": "debootstrap:trixie", "sources": sources, "pip": ["mcp==1.12.0"]})

    def build(*words):
        env = {"PIP_INDEX_URL": f"{upstreams.url}/simple"}
        image = tidy.json("build", "--recipe", name, "--host-network", *words, env=env)["tag"]
        return image, (tidy.root / "images" / name / "build.log").read_text()

    image, log = build()
    assert packages(tool, image) == {"app": "1", "uses-mcp": "1.0", "mcp": "1.12.0"}
    assert "mcp==2.0.0" not in log
    image, log = build("--set", "pip=[mcp==2.0.0]", "--set", "sources.app.run=['echo 1/0 >app.py']")
    assert packages(tool, image)["mcp"] == "2.0.0"
    assert inside(tool, image, "sh", "-c", "cat /usr/local/lib/python3*/*-packages/app.py") == "1/0\n"
    assert "==> Install the sources' dependencies\n" not in log


@pytest.mark.parametrize(
    "each_tool", ["docker", pytest.param("podman", marks=pytest.mark.full)], indirect=True
)
def test_a100_triton_fork(rehearse, tidy, upstreams, vocabulary, each_tool):
    source = vllm_source("use_existing_torch.py", "requirements/build.txt", "transformers")
    fork, triton = f"vllm-{each_tool}", f"triton-{each_tool}"
    commit = upstreams.commit(fork, "rc1", source)
    upstreams.commit(fork, "rc1", {"setup.py": "raise SystemExit('the tip of the branch was built')"})
    project = (
        "[build-system]\nrequires = ['setuptools']\n[project]\nname = 'triton_kernels'\nversion = '1.0.0'\n"
    )
    kernels = {f"triton_kernels/{module}.py": "" for module in KERNEL_MODULES}
    kernels["pyproject.toml"] = project + "dependencies = ['not-on-any-index']\n"
    pinned = upstreams.commit(triton, "main", {f"python/triton_kernels/{k}": v for k, v in kernels.items()})
    upstreams.commit(triton, "main", {"python/triton_kernels/triton_kernels/routing.py": "raise ImportError"})
    sources = {
        "vllm": {"git": f"{upstreams.git_url}/{fork}", "ref": commit},
        "triton-kernels": {"git": f"{upstreams.git_url}/{triton}", "ref": pinned},
    }

    files = from_here(tidy, "a100-triton-fork", vocabulary)
    changes = {"sources": sources, "files": files, "verify": NO_ATTENTION}
    image = rehearse("a100-triton-fork", "--builder", each_tool, **changes)["tag"]
    installed = packages(each_tool, image)
    expected = {"vllm": "0.10.1.dev0", "torch": "2.8.0", "transformers": "4.55.0", "mcp": "1.12.0"}
    assert installed.items() >= expected.items()
    assert {k: v for k, v in installed.items() if "triton" in k} == {
        "triton": "3.4.0",
        "triton-kernels": "1.0.0",
    }
    assert compiled_with(each_tool, image)["torch"] == "2.8.0"
    load = "import openai_harmony as h; print(h.load_harmony_encoding('HarmonyGptOss').encode('Lisbon'))"
    assert json.loads(inside(each_tool, image, "python3", "-c", load))
    assert inside(
        each_tool,
        image,
        "sh",
        "-c",
        "command -v gcc; command -v g++; command -v git; find /src /wheels -type f; :",
    ).split() == ["/usr/bin/gcc"]


def test_a_step_that_replaces_torch_fails_the_build(tidy, upstreams, name):
    swap = "cd /usr/local/lib/python3*/*-packages && sed -i s/2.8.0/2.7.1/ torch-*/METADATA"
    tidy.recipe(name, {"base": "debootstrap:trixie", "torch": {"version": "2.8.0"}, "run": [swap]})
    message = tidy.error(
        "build", "-r", name, "--host-network", env={"PIP_INDEX_URL": f"{upstreams.url}/simple"}
    )
    assert "torch 2.8.0 was chosen, but it is now 2.7.1" in message


@pytest.mark.parametrize(
    "recipes",
    [["vllm-openai", "cpu-openai"], ["vllm-openai-cu12", "rocm7-upstream"], ["rocm7"]],
    ids="+".join,
)
def test_recipes_on_stock_images(rehearse, tidy, upstreams, vocabulary, tool, name, recipes):
    # AMD's package has a version of its own, which no recipe names.
    version = tidy.load(recipes[0]).recipe.engine.version or "0.9.2rc2.dev2602"
    server = {"vllm/__init__.py": FAULTY_SERVER.read_text()}
    server |= dict.fromkeys(["vllm/_C.abi3.so", "vllm/_moe_C.abi3.so"], library(EVERY_GPU))
    upstreams.wheel("simple", "vllm", version, server, requires=["openai-harmony"], script="vllm = vllm:main")
    stock = tidy.recipe(f"{name}-stock", {"base": "debootstrap:trixie", "pip": [f"vllm=={version}", "torch"]})
    base = tidy.json("build", "--recipe", stock, "--host-network")["tag"]
    for recipe in recipes:
        files = from_here(tidy, recipe, vocabulary) if tidy.load(recipe).recipe.files else []
        image = rehearse(recipe, base=base, files=files)["tag"]
        assert inspect(tool, image)["Config"]["Entrypoint"] == ["vllm", "serve"]
        carried = json.loads(inside(tool, image, "cat", "/opt/ovenproof/recipe.json"))
        assert carried["engine"].get("version") == tidy.load(recipe).recipe.engine.version
