"""Mounts, users and search paths under Docker and Podman. test_cluster.py has them under Slurm."""

import json

import pytest

from support.cluster_user import ordinary_user
from support.containers import inside, inspect
from support.programs import output
from support.serving import FAULTY_SERVER, MOUNTED, eventually, free_port, get, launch_in, write_mounts


def test_the_server_sees_each_mount_and_the_verdict_names_it(faulty_project, each_tool, tmp_path):
    workspace, name = faulty_project
    image = workspace.json("build", "-r", name, "--builder", each_tool)["id"]
    (verdict,) = workspace.json("smoke", "-r", name, "--runtime", each_tool, *write_mounts(tmp_path))[
        "verdicts"
    ]

    log = workspace.root / f"images/{name}/reports/smoke-{each_tool}.log"
    seen = launch_in(log.read_text())["mounted"]
    assert {path: file["writable"] for path, file in seen.items()} == MOUNTED
    assert verdict["image_id"] == image
    named = {mount["to"]: mount["name"] for mount in verdict["mounts"]}
    assert (named["/adapters/sql"], named["/draft"], named["/data/chat.jinja"]) == (
        "sql",
        "acme/small",
        "chat.jinja",
    )


def test_a_bases_user_is_kept_and_can_serve(faulty_project, tidy, tool, name):
    workspace, faulty = faulty_project
    vendor = {
        "base": workspace.json("build", "-r", faulty)["tag"],
        "user": "1234:1234",
        "files": [{"path": str(FAULTY_SERVER), "to": "/opt/ours/bin/vllm"}],
        "prepend": {"PATH": ["/opt/ours/bin"], "LD_LIBRARY_PATH": ["/opt/a b", "/opt/c"]},
    }
    base = tidy.json("build", "-r", tidy.recipe(f"{name}-vendor", vendor))["tag"]
    tidy.recipe(
        name, {"base": base, "run": ["id -u >/built-by"], "serve": {"model": str(workspace.root / "tiny")}}
    )
    image = tidy.json("build", "-r", name)["tag"]
    assert inspect(tool, image)["Config"]["User"] == "1234:1234"
    printed = inside(tool, image, "sh", "-c", 'cat /built-by; command -v vllm; echo "$LD_LIBRARY_PATH"')
    assert printed.splitlines() == ["0", "/opt/ours/bin/vllm", "/opt/a b:/opt/c"]

    # The faulty server writes to /cache as it starts.
    assert tidy.json("smoke", "-r", name)["passed"]
    assert "--tmpfs" in tidy.run("serve", "-r", name, "--print-command").stdout
    port = free_port()
    with tidy.start("serve", "-r", name, "--port", port) as run:
        try:
            seen = eventually(lambda: get(f"http://127.0.0.1:{port}/launch"), 300, alive=run)
        finally:
            run.terminate()
    assert (seen["uid"], seen["env"]["HOME"]) == (1234, "/cache")
    tidy.run("clean", "-r", name)
    assert name not in output(tool, "volume", "ls")


@pytest.mark.parametrize(
    ("image", "setting", "words"),
    [
        ("localhost/ovenproof/debootstrap:trixie", "serve.env.A=1", "needs `python3` in the image"),
        (None, "engine.name=transformers", "transformers cannot be started in this image"),
    ],
)
def test_an_image_that_cannot_serve_says_why(faulty_project, tool, image, setting, words):
    workspace, name = faulty_project
    image = image or workspace.json("build", "-r", name)["tag"]
    result = workspace.json("smoke", "--image", image, "--model", "tiny", "--set", setting, status=1)
    assert words in json.dumps(result)


@pytest.mark.slow
def test_a_sif_from_the_definition_has_the_same_search_path(name):
    recipe = {
        "base": "debootstrap:trixie",
        "prepend": {"PATH": ["/opt/a b"]},
        "run": ['echo "$PATH" >/built-with'],
    }
    with ordinary_user() as user:
        theirs = user.workspace()
        sif = theirs.json("build", "-r", theirs.recipe(name, recipe), "--builder", "apptainer")["tag"]
        show = ("sh", "-c", 'cat /built-with; echo "$PATH"')
        paths = user.run(
            "apptainer", "exec", "--unsquash", "--cleanenv", theirs.root / sif, *show
        ).stdout.splitlines()
    assert [path.startswith("/opt/a b:/") for path in paths] == [True, True]
