"""The second engine, for real, and a manifest's container started as Kubernetes would start it."""

import json
import shutil

import pytest
import yaml

from support.containers import inside, packages, run
from support.hub import hub
from support.programs import output
from support.serving import as_the_kubelet_reads, free_port

KERNELS = "kernels-community/gpt-oss-triton-kernels"


def test_transformers_passes_the_same_smoke_test(checkout, tool):
    (verdict,) = checkout.json("smoke", "--recipe", "cpu-transformers")["verdicts"]
    assert verdict["command"][:2] == ["transformers", "serve"]
    answered = {check["name"] for check in verdict["checks"] if "Lisbon" in check["answer"]}
    assert answered >= {"completions", "chat", "stream"}
    assert {"concurrent", "long-prompt", "sampling"} <= {check["name"] for check in verdict["checks"]}


@pytest.mark.full
def test_the_gpu_image_answers_and_only_its_profile_finds_the_kernels(tidy, tool, name):
    """The real packages, on the processor. The kernels are a stand-in, from a hub on loopback."""
    about = {"name": "stand-in", "id": "stand_in", "version": 1, "license": "Apache-2.0"}
    files = {
        "build/torch-cuda/metadata.json": json.dumps(
            about | {"python-depends": [], "backend": {"type": "cuda"}}
        ),
        "build/torch-cuda/__init__.py": "ORIGIN = 'the hub'",
    }
    small = tidy.load("cpu-transformers").recipe.serve
    serve = {"model": small.model, "revision": small.revision, "smoke": {"max_tokens": 128}}
    serve |= {"gpus": None, "args": {"device": "cpu"}}
    on_the_processor = {"kind": "cpu", "version": None, "archs": None}
    tidy.recipe(name, {"extends": "transformers", "accelerator": on_the_processor, "serve": serve})
    with hub({KERNELS: {path: text.encode() for path, text in files.items()}}) as url:
        image = tidy.json("build", "-r", name, "--host-network", env={"HF_ENDPOINT": url}, timeout=3600)[
            "tag"
        ]

    installed = packages(tool, image)
    assert (installed["torch"], installed["triton"], "kernels" in installed) == ("2.8.0", "3.4.0", False)
    profile = tidy.load("transformers", profile="mxfp4").recipe.serve.env
    load = "from transformers.integrations.hub_kernels import get_kernel\n"
    load += f"print(get_kernel({KERNELS!r}, version=1).ORIGIN)"
    variables = [f"{key}={value}" for key, value in profile.items()]
    assert inside(tool, image, "env", *variables, "python3", "-c", load) == "the hub\n"
    assert tidy.json("smoke", "--recipe", name, "--profile", "mxfp4", "--set", "serve.gpus=null")["passed"]


@pytest.mark.parametrize(
    "recipe",
    [
        pytest.param("cpu-transformers", marks=pytest.mark.slow),
        pytest.param("cpu-source", marks=pytest.mark.full),
    ],
)
def test_a_manifests_container_answers_with_no_privileges(checkout, workspace, tool, tmp_path, recipe):
    image = checkout.json("build", "--recipe", recipe)["tag"]
    volume = tmp_path / "volume"
    shutil.copytree(checkout.json("fetch", "--recipe", recipe)["folder"], volume / "smol")
    output("chmod", "-R", "a+rwX", volume)
    printed = checkout.run(
        "k8s", "-r", recipe, "--image", image, "--claim", "models", "--model", "/smol"
    ).stdout
    container = next(yaml.safe_load_all(printed))["spec"]["template"]["spec"]["containers"][0]

    (program, *arguments), env = as_the_kubelet_reads(container)
    port, security = free_port(), container["securityContext"]
    options = [
        *(f"--env={name}={value}" for name, value in env.items()),
        *(
            f"--volume={volume / each.get('subPath', '')}:{each['mountPath']}"
            for each in container["volumeMounts"]
            if each["name"] == "cache"
        ),
        f"--publish=127.0.0.1:{port}:{container['ports'][0]['containerPort']}",
        f"--user={security['runAsUser']}",
        f"--cap-drop={security['capabilities']['drop'][0]}",
        "--security-opt=no-new-privileges",
        "--shm-size=1g",
    ]
    started = run(tool, "--detach", *options, "--entrypoint", program, container["image"], *arguments).strip()
    try:
        assert workspace.json("smoke", "--url", f"http://127.0.0.1:{port}", "--wait", 300)["passed"]
    finally:
        output(tool, "rm", "--force", started)
