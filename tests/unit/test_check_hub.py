"""Judging a model that is not on this host."""

import json
import os
import threading

import pytest
from unit.test_check_helpers import GIB, LLAMA

from ovenproof.models import summary
from ovenproof.models.reference import HubModel
from support.hub import hub, refusing
from support.serving import free_port

CONFIG = json.dumps(LLAMA).encode()
SHARDS = {f"model-0000{number}-of-00002.safetensors": 8 * GIB for number in (1, 2)}
LARGE = {"config.json": CONFIG, **SHARDS}


def check(workspace, *words, endpoint=None, status=0, **env):
    """Return the finding about memory."""
    env |= {"HF_HUB_CACHE": str(workspace.root / "hub")} | ({"HF_ENDPOINT": endpoint} if endpoint else {})
    command = ("check", "-r", "vllm-openai", "--model", "acme/large", "--gpu", "h200", *words)
    findings = workspace.json(*command, env=env, status=status)["findings"]
    (finding,) = [row for row in findings if "memory" in row or row["id"] == "memory-unknown"]
    return finding


def test_a_model_is_judged_by_its_id_and_then_offline(workspace):
    asked = []
    with hub({"acme/large": LARGE}, asked=asked) as endpoint:
        first = check(workspace, endpoint=endpoint)
        assert [path for path in asked if "/resolve/" in path] == ["/acme/large/resolve/main/config.json"]
        asked.clear()
        assert check(workspace, endpoint=endpoint) == first
        assert asked == []
    assert (first["memory"]["weights"], first["memory"]["cache"]) == (16 * GIB, GIB)
    assert check(workspace) == first
    assert not (workspace.root / "hub").exists()
    # What is kept also serves the checks of the model's shape.
    words = ("check", "-r", "vllm-openai", "--model", "acme/large", "--set", "serve.args.max-model-len=9000")
    imports = workspace.run(*words, status=1, env={"PYTHONPROFILEIMPORTTIME": "1", "HF_ENDPOINT": endpoint})
    assert "context-too-long" in imports.stdout
    assert "huggingface_hub" not in imports.stderr


@pytest.mark.parametrize(
    "files",
    [
        LARGE | {"consolidated.safetensors": 16 * GIB, "original/model.pth": GIB, "pytorch_model.bin": GIB},
        {"config.json": CONFIG, "pytorch_model.bin": 16 * GIB, "pytorch_model.fp32.bin": 32 * GIB},
        {
            "config.json": CONFIG,
            "model.safetensors.index.json": b'{"metadata": {"total_size": %d}}' % (16 * GIB),
        },
    ],
)
def test_one_copy_of_the_weights_is_counted(workspace, files):
    with hub({"acme/large": files}) as endpoint:
        assert check(workspace, endpoint=endpoint)["memory"]["weights"] == 16 * GIB


@pytest.mark.parametrize(
    ("files", "fault", "reason"),
    [
        (LARGE, refusing(403, "GatedRepo"), "acme/large is a gated model. Accept its terms"),
        (LARGE, refusing(404, "RepoNotFound"), "Hugging Face has no model acme/large"),
        (LARGE, refusing(503), "Hugging Face answered with status 503"),
        (LARGE | {"config.json": b"<html>"}, None, "what Hugging Face sent of acme/large cannot be read"),
        (SHARDS, None, "acme/large has no config.json"),
        ({"config.json": CONFIG}, None, "the size of the model's weights is not known"),
    ],
)
def test_a_hub_that_does_not_tell_is_a_reason_and_no_failure(workspace, files, fault, reason):
    with hub({"acme/large": files}, fault=fault) as endpoint:
        assert check(workspace, endpoint=endpoint)["message"].startswith(f"Memory is not judged: {reason}")


def test_a_hub_that_is_down_or_forbidden_is_a_reason(workspace):
    assert "HF_HUB_OFFLINE is set" in check(workspace)["message"]
    down = check(workspace, endpoint=f"http://127.0.0.1:{free_port()}")
    assert "could not be reached" in down["message"]


@pytest.mark.parametrize("task", [("slurm",), ("k8s",), ("serve", "--print-command")])
def test_other_tasks_ask_the_hub_only_where_they_know_the_card(workspace, task):
    workspace.write("recipes/sites/small.yaml", "gpu: t4\nmodels: /models")
    workspace.write("recipes/sites/plain.yaml", "models: /models")
    words, asked = (*task, "-r", "vllm-openai", "--model", "acme/large", "--force"), []
    with hub({"acme/large": LARGE}, asked=asked) as endpoint:
        env = {"HF_ENDPOINT": endpoint}
        workspace.run(*words, "--site", "plain", env=env)
        workspace.run("check", env=env)
        assert asked == []
        assert "weights-do-not-fit" in workspace.run(*words, "--site", "small", env=env).stderr


def test_a_hub_that_never_answers_is_waited_for_once(monkeypatch):
    released = threading.Event()
    monkeypatch.setenv("HF_HUB_OFFLINE", "0")
    monkeypatch.setattr(summary, "PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr(summary, "_ask", lambda *_: released.wait())
    try:
        assert "did not answer" in summary.summary_of(HubModel("acme/slow"), "unless silent").reason
        assert "was not asked" in summary.summary_of(HubModel("acme/next"), "unless silent").reason
    finally:
        released.set()
    # A caller that insists finds that the Hub is back, and then all ask it again.
    answer = summary.Summary(LLAMA, GIB, {})
    monkeypatch.setattr(summary, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(summary, "_ask", lambda *_: answer)
    assert summary.summary_of(HubModel("acme/next"), "always") == answer
    assert summary.summary_of(HubModel("acme/last"), "unless silent") == answer


def test_an_old_summary_is_renewed_and_serves_while_the_hub_is_down(workspace, tmp_path):
    def weights(endpoint):
        for path in tmp_path.glob("assets/ovenproof/acme/large/*"):
            os.utime(path, (0, 0))
        return check(workspace, endpoint=endpoint, HF_ASSETS_CACHE=str(tmp_path / "assets"))["memory"][
            "weights"
        ]

    with hub({"acme/large": LARGE}) as endpoint:
        assert weights(endpoint) == 16 * GIB
    with hub({"acme/large": {"config.json": CONFIG, "model.safetensors": 20 * GIB}}) as endpoint:
        assert weights(endpoint) == 20 * GIB
    with hub({}, fault=refusing(503)) as endpoint:
        assert weights(endpoint) == 20 * GIB
