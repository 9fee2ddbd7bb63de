import re

import kubernetes_validate
import pytest
import yaml
from hypothesis import HealthCheck, given, settings

from ovenproof.recipe.serving import Scale
from ovenproof.ship import kubernetes
from support.serving import ANY_TEXT, as_the_kubelet_reads, launch_of

KNATIVE_ONLY = ("containerConcurrency", "timeoutSeconds", "responseStartTimeoutSeconds")


def manifests(workspace, *words):
    return list(yaml.safe_load_all(workspace.run("k8s", *words).stdout))


def validate(manifest):
    kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)


def container_of(manifest):
    return manifest["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize(
    ("words", "limits"),
    [
        (["-r", "vllm-openai", "--profile", "multi-gpu", "--public"], {"nvidia.com/gpu": 2}),
        (["-r", "rocm7", "--profile", "privileged", "--claim", "models"], {"amd.com/gpu": 1}),
        (["-r", "cpu-source", "--claim", "models", "--model", "/data/smol"], None),
    ],
)
def test_the_manifests_are_valid_ask_for_the_right_gpus_and_have_no_privileges(workspace, words, limits):
    deployment, service = manifests(workspace, *words)
    validate(deployment)
    validate(service)
    container, pod = container_of(deployment), deployment["spec"]["template"]
    assert container.get("resources", {}).get("limits") == limits
    assert service["spec"]["selector"] == pod["metadata"]["labels"]
    assert service["spec"]["type"] == ("LoadBalancer" if "--public" in words else "ClusterIP")
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert not re.search("privileged|hostIPC|hostNetwork|hostPath", str(deployment))
    assert pod["spec"]["volumes"][1]["emptyDir"]["sizeLimit"] in ("16Gi", "32Gi")


def test_an_unpublished_image_is_not_looked_for_on_docker_hub(workspace):
    local, named = (manifests(workspace, "-r", "cpu-source", *more)[0] for more in ([], ["--image", "a.b/c"]))
    assert [container_of(each).get("imagePullPolicy") for each in (local, named)] == ["Never", None]
    assert " --pull=never " in workspace.run("serve", "-r", "cpu-source", "--print-command").stdout


def test_the_validator_refuses_an_unknown_field(workspace):
    deployment = manifests(workspace, "-r", "cpu-source")[0]
    container_of(deployment)["startupprobe"] = {}
    with pytest.raises(kubernetes_validate.ValidationError):
        validate(deployment)


def test_transformers_on_knative_scales_from_zero_to_five(workspace):
    result = workspace.run("k8s", "-r", "transformers", "--knative", "--claim", "models")
    service = yaml.safe_load(result.stdout)
    template, container = service["spec"]["template"], container_of(service)
    scale = {key.rpartition("/")[2]: value for key, value in template["metadata"]["annotations"].items()}
    assert (
        scale.items()
        >= {"initial-scale": "1", "min-scale": "0", "max-scale": "5", "progress-deadline": "3600s"}.items()
    )
    assert template["spec"]["containerConcurrency"] == 100
    assert container["resources"]["limits"] == {"nvidia.com/gpu": 8}
    assert container["startupProbe"]["failureThreshold"] * container["startupProbe"]["periodSeconds"] >= 3600
    assert [each["name"] for each in container["env"] if "secretKeyRef" in each.get("valueFrom", {})] == [
        "HF_TOKEN"
    ]
    assert service["metadata"]["labels"]["networking.knative.dev/visibility"] == "cluster-local"
    assert "kubernetes.podspec-persistent-volume-write" in result.stdout
    assert "no authentication" in result.stderr
    pod = {key: value for key, value in template["spec"].items() if key not in KNATIVE_ONLY}
    validate({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "revision"}, "spec": pod})


def test_a_public_service_must_have_its_key(workspace):
    (service,) = manifests(
        workspace, "-r", "vllm-openai", "--knative", "--public", "--image", "example.org/v:1"
    )
    assert "networking.knative.dev/visibility" not in service["metadata"]["labels"]
    assert container_of(service)["image"] == "example.org/v:1"
    assert container_of(service)["env"][-1]["valueFrom"]["secretKeyRef"]["optional"] is False


def test_a_folder_needs_a_claim(workspace):
    assert "--claim" in workspace.error("k8s", "-r", "cpu-source", "--model", "/data/smol")


@pytest.mark.parametrize("text", ["y", "N", "1e3", "0o7", "on", "null"])
def test_words_that_kubernetes_would_read_as_other_types_are_quoted(text):
    assert kubernetes.as_yaml([{"value": text}]) in (f'value: "{text}"\n', f"value: '{text}'\n")


@given(text=ANY_TEXT)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_any_text_comes_through_a_manifest_unchanged(workspace, text):
    text += "$$(HOME)$(HOME)$"
    serve = {"model": "a/b", "env": {"A": text}, "args": {"words": ["first", text]}}
    named = workspace.load(workspace.recipe("9.any", {"base": "ubuntu", "serve": serve}))
    planned = kubernetes.plain(kubernetes.Deployment(launch_of(named), "image", Scale(), 60))
    deployment = next(yaml.safe_load_all(kubernetes.as_yaml(planned)))
    command, env = as_the_kubelet_reads(container_of(deployment))
    assert (env["A"], command[command.index("first") + 1]) == (text, text)
    assert deployment["metadata"]["name"] == "llm-9-any"
