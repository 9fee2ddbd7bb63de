"""Adapters, drafts, files of flags and other mounts: how they are launched, checked and shipped."""

import json
import os
import shlex

import kubernetes_validate
import pytest
import yaml
from unit.test_check_helpers import checker, serious, spelled

from ovenproof.proof.key import serve_key
from ovenproof.proof.probe.facts import amended
from ovenproof.proof.subject import stand_ins, stand_ins_now, subject_of
from ovenproof.recipe.lock import sha256_of
from ovenproof.recipe.site import Site
from ovenproof.render.plan import plan
from ovenproof.run.launch import launch
from ovenproof.run.runtimes import Artifact
from ovenproof.ship import bundle, packing
from ovenproof.ship.job import job_of
from support.programs import need, output
from support.serving import launch_of, write_adapter, write_model, write_snapshot

SERVE = {
    "model": "../tiny",
    "draft": "../small",
    "adapters": {"sql": "../sql"},
    "mounts": [
        {"path": "../chat.jinja", "to": "/etc/ours/"},
        {"path": "../documents", "to": "/data/in"},
        {"path": "../results", "to": "/data/out", "writable": True},
    ],
    "args": {"chat-template": "/etc/ours/chat.jinja", "config": "../flags.yaml"},
}


@pytest.fixture
def ours(workspace):
    for name in ("tiny", "small"):
        write_model(workspace.root / name)
    write_adapter(workspace.root / "sql")
    for name in ("chat.jinja", "documents/.hidden", "results/earlier"):
        workspace.write(name, "text")
    workspace.write("flags.yaml", "tensor_parallel_size: 2\nport: 1\ndisable-log-stats: false\n")
    return workspace.recipe("ours", {"extends": "vllm-openai", "serve": SERVE})


@pytest.fixture
def check(workspace, monkeypatch):
    run = checker(workspace, monkeypatch)
    return lambda line: run(spelled(line))


def printed(workspace, recipe, *sets):
    options = [word for assignment in sets for word in ("--set", assignment)]
    command = workspace.run("serve", "-r", recipe, "--runtime", "docker", "--print-command", *options)
    return shlex.split(command.stdout)


def after(words, flag):
    return words[words.index(flag) + 1]


def test_each_is_mounted_and_the_server_is_told(workspace, ours):
    words, root = printed(workspace, ours), workspace.root
    assert [word.removeprefix("type=bind,") for word in words if word.startswith("type=bind")] == [
        f"source={root}/tiny,target=/model,readonly",
        f"source={root}/small,target=/draft,readonly",
        f"source={root}/sql,target=/adapters/sql,readonly",
        f"source={root}/flags.yaml,target=/flags/config.yaml,readonly",
        f"source={root}/documents,target=/data/in,readonly",
        f"source={root}/results,target=/data/out",
        f"source={root}/chat.jinja,target=/etc/ours/chat.jinja,readonly",
    ]
    assert (after(words, "--lora-modules"), "--enable-lora" in words) == ("sql=/adapters/sql", True)
    assert json.loads(after(words, "--speculative-config")) == {
        "model": "/draft",
        "num_speculative_tokens": 5,
    }
    assert after(words, "--config") == "/flags/config.yaml"
    assert serious_ids(workspace.json("check", "-r", ours)) == []


def serious_ids(document):
    return [finding["id"] for finding in document["findings"] if finding["severity"] != "info"]


@pytest.mark.parametrize(
    "setting",
    [
        "speculative-config={num_speculative_tokens: 2}",
        """speculative-config='{"num_speculative_tokens": 2}'""",
        "speculative-config.num_speculative_tokens=2",
    ],
)
def test_a_draft_keeps_the_recipes_own_settings(workspace, ours, setting):
    words = printed(workspace, ours, f"serve.args.{setting}")
    assert [word for word in words if word.startswith("--speculative")] == ["--speculative-config"]
    assert json.loads(after(words, "--speculative-config")) == {
        "model": "/draft",
        "num_speculative_tokens": 2,
    }


def test_they_change_the_test_and_not_the_image(workspace, ours):
    before, more = workspace.load(ours), workspace.load(ours, "serve.adapters.law=acme/law")
    assert plan("x", before.recipe) == plan("x", more.recipe)
    assert serve_key(before.recipe) != serve_key(more.recipe)
    assert stand_ins(more) == ()
    assert stand_ins(workspace.load(ours, "serve.adapters.sql=acme/law", "serve.draft=null")) == (
        "draft",
        "adapter",
    )

    key = serve_key(before.recipe)
    workspace.write("flags.yaml", "tensor-parallel-size: 4")
    assert serve_key(before.recipe) != key


def test_a_child_adds_mounts_and_replaces_one_by_its_target(workspace, ours):
    mounts = workspace.load(
        ours, "serve.mounts=[{path: /a, to: /data/in}, {path: /b, to: /b}]"
    ).recipe.serve.mounts
    assert {str(mount.target): mount.path.name for mount in mounts} == {
        "/etc/ours/chat.jinja": "chat.jinja",
        "/data/in": "a",
        "/data/out": "results",
        "/b": "b",
    }


@pytest.mark.parametrize("target", ["/model/x", "/cache", "/", "//tmp", "/a/../model", "/a:b", "relative"])
def test_a_mount_cannot_hide_what_ovenproof_needs(workspace, target):
    setting = "serve.mounts=" + json.dumps([{"path": "/", "to": target}])
    assert "serve.mounts" in workspace.error("show", "-r", "cpu-source", "--set", setting)


def test_a_file_of_flags_is_counted_and_checked(workspace, ours):
    assert "#SBATCH --gres=gpu:2\n" in workspace.run("slurm", "-r", ours).stdout
    workspace.write("flags.yaml", "max-modl-len: 9\nserved-model-name: [first, second]\n")
    finding = workspace.json("check", "-r", ours, status=1)["findings"][0]
    assert (finding["id"], finding["place"]) == ("vllm-flag-unknown", "flags.yaml: max-modl-len")
    assert "--served-model-name" not in printed(workspace, ours)
    workspace.write("flags.yaml", "a: [")
    assert "flags.yaml:" in workspace.error("slurm", "-r", ours)


def test_a_file_of_flags_in_the_image_is_read_and_not_mounted_again(workspace):
    workspace.write("recipes/flags.yaml", "tensor-parallel-size: 4")
    keys = {
        "files": [{"path": "flags.yaml", "to": "/etc/"}],
        "serve": {"args": {"config": "/etc/flags.yaml"}},
    }
    name = workspace.recipe("baked", {"extends": "vllm-openai", **keys})
    assert "--gres=gpu:4" in workspace.run("slurm", "-r", name).stdout
    assert after(printed(workspace, name), "--config") == "/etc/flags.yaml"


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("+enable-lora=true +lora-modules=[sql=/gpfs/loras/sql]", ["warning path-not-mounted"]),
        ("+chat-template=/bin/sh", ["error path-not-mounted"]),
        ("+chat-template=./recipes/cuda.yaml", ["error path-not-mounted"]),
        ("+chat-template=/vllm-workspace/examples/template.jinja", []),
        ("+root-path=/llm/v1", []),
        ("+speculative-config.model=acme/small", ["warning hub-id-unreachable"]),
        ("'+speculative-config={model: acme/small}'", ["warning hub-id-unreachable"]),
        ("+tokenizer=acme/small", ["warning hub-id-unreachable"]),
        ("+tokenizer=acme/small $HF_HUB_OFFLINE=0", []),
        ("+served-model-name=acme/small", []),
        ("--set serve.adapters.sql=./llama", ["error model-path-not-visible"]),
        ("--set serve.draft=./absent", ["warning model-path-not-visible"]),
        ("--set 'serve.mounts={path: ./absent, to: /data}'", ["warning mount-path-missing"]),
        ("--set 'serve.mounts={path: ./llama, to: /data}' +chat-template=/data/config.json", []),
        (
            "--set 'serve.mounts={path: ./llama, to: /data}' +chat-template=/data/t",
            ["warning mount-path-missing"],
        ),
        ("--model llama/model.safetensors", ["error model-path-not-visible"]),
        (
            "--set serve.draft=./llama '+speculative-config={revision: 1}' +speculative-config.revision.b=1",
            ["error launch-refused"],
        ),
        ("--set serve.draft=a/b/c", ["error launch-refused"]),
    ],
)
def test_check_finds_what_the_server_could_not_reach(check, line, expected):
    assert serious(check(f"cuda {line}")) == expected


def test_a_hub_id_in_a_flag_stops_only_a_server_that_is_offline(workspace):
    launch = ("-r", "vllm-openai", "--set", "serve.args.speculative-config.model=acme/small")
    workspace.write("recipes/sites/closed.yaml", "offline: true")
    assert "warning [hub-id-unreachable]" in workspace.run("check", *launch).stdout
    assert (
        "error [hub-id-unreachable]" in workspace.run("check", *launch, "--site", "closed", status=1).stdout
    )
    assert "error [hub-id-unreachable]" in workspace.run("slurm", *launch, status=1).stderr
    assert "hub-id-unreachable" not in workspace.run("k8s", *launch).stderr


def test_the_fix_for_a_host_path_mounts_it(check):
    (finding, *_) = check("cuda +chat-template=/bin/sh")
    assert serious(check(f"cuda +chat-template=/bin/sh {finding.fix}")) == []


def test_an_adapter_is_held_to_the_rank_that_vllm_allows(check, workspace):
    write_adapter(workspace.root / "wide", rank=48)
    (finding, *_) = check("cuda --set serve.adapters.wide=./wide")
    assert (finding.id, finding.fix) == ("adapter-rank-too-high", "--set serve.args.max-lora-rank=64")


def test_code_from_another_repository_cannot_be_reached(check, workspace):
    auto_map = {"auto_map": {"AutoTokenizer": ["acme/code--tokens.Tokenizer", None]}}
    workspace.write("llama/tokenizer_config.json", json.dumps(auto_map))
    workspace.write("recipes/sites/closed.yaml", "offline: true")
    (finding, *_) = check("cuda --model llama --site closed +trust-remote-code=true")
    assert (finding.id, finding.severity, "acme/code" in finding.message) == (
        "hub-id-unreachable",
        "error",
        True,
    )


def test_a_pod_takes_each_from_the_claim_or_says_which_it_cannot(workspace, ours):
    assert "serve.model" in workspace.error("k8s", "-r", ours)
    deployment = next(yaml.safe_load_all(workspace.run("k8s", "-r", ours, "--claim", "models").stdout))
    kubernetes_validate.validate(deployment, kubernetes_validate.latest_version(), strict=True)
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    mounts = {mount["mountPath"]: mount for mount in container["volumeMounts"]}
    assert [mounts[path]["subPath"] for path in ("/draft", "/adapters/sql")] == ["small", "sql"]
    assert (mounts["/data/in"]["readOnly"], mounts["/data/out"]["readOnly"]) == (True, False)
    assert container["resources"]["limits"] == {"nvidia.com/gpu": 2}

    on_a_claim = ("k8s", "-r", ours, "--claim", "models", "--set")
    assert "sql=acme/sql" in workspace.run(*on_a_claim, "serve.adapters.sql=acme/sql").stdout
    assert "cannot download serve.adapters.sql" in workspace.error(
        *on_a_claim, "serve.adapters.sql=acme/sql@v2"
    )
    assert "would both be tiny" in workspace.error(*on_a_claim, "serve.draft=/elsewhere/tiny")


def test_a_job_finds_them_in_the_sites_store_or_asks_for_them(workspace, ours):
    hub = ("slurm", "-r", ours, "--set", "serve={draft: acme/small, adapters: {sql: acme/sql}}")
    script = workspace.run(*hub, "--site", workspace.write("site.yaml", "models: /store")).stdout
    assert "[/draft]=/store/small\n    [/adapters/sql]=/store/sql\n" in script
    assert output(need("shellcheck"), "-", input=script) == ""
    assert "`--mount /draft PATH --mount /adapters/sql PATH`" in workspace.run(*hub).stderr


@pytest.mark.parametrize("with_weights", [False, True])
def test_a_bundle_holds_a_users_folder_whole_and_nothing_that_is_writable(workspace, ours, with_weights):
    write_model(workspace.root / "tiny/original")
    workspace.write("tiny/projector.bin", "weights")
    (workspace.root / "tiny/tokenizer").symlink_to("../sql")
    copies = packing.copies(launch(workspace.load(ours), packing.InBundle(Site(), with_weights)))
    small_files = {"mounts/flags/config.yaml", "mounts/etc/ours/chat.jinja"}
    weights = {
        *("model/config.json", "model/model.safetensors", "model/projector.bin"),
        *("model/original/config.json", "model/original/model.safetensors"),
        *("model/tokenizer/adapter_config.json", "model/tokenizer/adapter_model.safetensors"),
        *("draft/config.json", "draft/model.safetensors", "mounts/data/in/.hidden"),
        *("adapters/sql/adapter_config.json", "adapters/sql/adapter_model.safetensors"),
    }
    assert set(copies) == (small_files | weights if with_weights else small_files)


def test_bundling_again_hashes_only_what_changed_even_at_the_same_size_and_date(workspace, ours, monkeypatch):
    job = job_of(workspace.load(ours), Site(), packing.InBundle(Site(), True), "r.sif", None, smoke_only=True)
    folder, weights, hashed = workspace.root / "out", workspace.root / "tiny/model.safetensors", []
    bundle.write(folder, job, packing.copies(job.launch))
    before = weights.stat()
    weights.write_bytes(weights.read_bytes()[:-1] + b"x")
    os.utime(weights, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setattr(bundle, "sha256_of", lambda path: hashed.append(path) or sha256_of(path))
    bundle.write(folder, job, packing.copies(job.launch))
    assert (hashed, (folder / "model/model.safetensors").read_bytes()) == ([weights], weights.read_bytes())
    output("sha256sum", "--check", "SHA256SUMS", cwd=folder)


def test_a_bundle_takes_one_format_from_the_cache(workspace, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(workspace.root))
    (write_snapshot(workspace.root) / "pytorch_model.bin").write_text("again")
    resolved = workspace.load("vllm-openai", "serve.model=acme/tiny")
    copies = packing.copies(launch(resolved, packing.InBundle(Site(), with_weights=True)))
    assert set(copies) == {"model/config.json", "model/model.safetensors"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["-r", "cpu-source", "--set", "serve.model=null"], "No model was named"),
        (["-r", "transformers", "--site", "marenostrum5"], "cannot span nodes"),
        (["-r", "cpu-source", "--sif", "absent.sif"], "There is no file absent.sif"),
    ],
)
def test_a_bundle_makes_its_cheap_checks_before_it_builds(workspace, words, message):
    assert message in workspace.error("bundle", *words, env={"PATH": str(workspace.root)})


def test_a_verdict_proves_only_the_weights_and_flags_that_it_had(workspace, ours):
    resolved = workspace.load(ours)
    tested = subject_of(resolved, launch_of(resolved), "docker", Artifact("image", "id"))
    assert stand_ins_now(tested, resolved.recipe.serve) == ()
    later = workspace.load(ours, "serve={draft: acme/other, adapters: {new: acme/new}}")
    assert stand_ins_now(tested, later.recipe.serve) == ("draft", "adapter")
    other_file = [["/flags/config.yaml", "/a/flags.yaml", "/a/flags.yaml"]]
    assert amended(tested.model_dump(), other_file, more_flags=False)["serve_key"] == "other"


@pytest.mark.parametrize(
    ("written", "given", "expected"),
    [
        ("<give --model>", "/tiny", ("model",)),
        ("acme/tiny:Q8_0", "/hub/models--acme--tiny/snapshots/abc/tiny-q8_0.gguf", ()),
        ("acme/tiny:Q8_0", "/hub/models--acme--tiny/snapshots/abc/tiny-q4_0.gguf", ("model",)),
        ("acme/tiny/tiny-q8_0.gguf", "/scratch/tiny-q8_0.gguf", ()),
    ],
)
def test_which_given_model_is_the_recipes_own(workspace, written, given, expected):
    name = workspace.recipe("one", {"base": "any", "serve": {"model": written}})
    assert stand_ins(workspace.load(name, f"serve.model={given}")) == expected


def test_two_adapters_never_share_a_folder_of_the_sites(workspace, ours):
    twins = (
        "--set",
        "serve.adapters={a: one/lora, b: two/lora}",
        "--site",
        workspace.write("s.yaml", "models: /store"),
    )
    assert "would both be /store/lora" in workspace.error("slurm", "-r", ours, *twins)
