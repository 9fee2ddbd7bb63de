"""`check --in-image` against the real vLLM 0.10.2 in cpu-source."""

import pytest

# The table then describes another vLLM than the image has, as it does for a fork.
AS_A_FORK = ("--recipe", "cpu-source", "--set", "engine.based_on=0.35.0")
PLUGIN = """
from vllm.entrypoints.openai.tool_parsers import ToolParser, ToolParserManager

ToolParserManager.register_module("ours")(type("Ours", (ToolParser,), {}))
"""


def serious(document):
    return {each["id"]: each["message"] for each in document["findings"] if each["severity"] != "info"}


def test_the_image_overrules_the_table(cpu_source, checkout, tmp_path):
    flags = tmp_path / "flags.yaml"
    flags.write_text("max-seq-len-to-capture: 512\n")
    launch = [*AS_A_FORK, "--set", f"serve.args.config={flags}"]
    assert list(serious(checkout.json("check", *launch, status=1))) == ["vllm-flag-unknown"]
    (finding,) = checkout.json("check", *launch, "--in-image")["findings"]
    assert finding["id"] == "image-takes-launch"
    assert cpu_source["tag"] in finding["message"]


@pytest.mark.slow
def test_the_image_refuses_what_the_table_lets_through(cpu_source, checkout):
    launch = [*AS_A_FORK, "--set", "serve.args.attention-backend=TRITON_ATTN"]
    assert serious(checkout.json("check", *launch)) == {}
    found = serious(checkout.json("check", *launch, "--in-image", status=1))
    assert "unrecognized arguments: --attention-backend" in found["image-refuses-launch"]


def test_an_image_that_is_not_built_is_not_built_for_the_asking(workspace, tool, name):
    workspace.recipe(name, {"base": "debootstrap:trixie", "env": {"NAME": name}, "serve": {"model": "a/b"}})
    assert "Run `build` first" in workspace.error("check", "--recipe", name, "--in-image")


@pytest.mark.slow
def test_an_image_without_vllm_gives_no_verdict(faulty_project):
    workspace, name = faulty_project
    workspace.run("build", "--recipe", name)
    complaint = workspace.error("check", "--recipe", name, "--in-image")
    assert "could not be asked" in complaint
    assert "No module named 'vllm'" in complaint


@pytest.mark.slow
@pytest.mark.parametrize(("parser", "status"), [("ours", 0), ("theirs", 1)])
def test_a_parser_from_a_plugin_is_looked_up(cpu_source, checkout, tmp_path, parser, status):
    plugin = tmp_path / "plugin.py"
    plugin.write_text(PLUGIN)
    sets = [
        f"serve.mounts=[{{path: {plugin}, to: /opt/plugin.py}}]",
        "serve.args.tool-parser-plugin=/opt/plugin.py",
        f"serve.args.tool-call-parser={parser}",
        "serve.args.enable-auto-tool-choice=true",
    ]
    words = [word for change in sets for word in ("--set", change)]
    found = serious(checkout.json("check", "--recipe", "cpu-source", "--in-image", *words, status=status))
    assert list(found) == ["image-refuses-launch"] * status


@pytest.mark.slow
def test_a_file_that_only_the_cluster_has_is_no_error(cpu_source, checkout):
    mount = "serve.mounts=[{path: /on/the/cluster, to: /templates}]"
    template = "serve.args.chat-template=/templates/chat.jinja"
    document = checkout.json(
        "check", "--recipe", "cpu-source", "--in-image", "--set", mount, "--set", template
    )
    assert "not on this host" in serious(document)["image-refuses-launch"]
