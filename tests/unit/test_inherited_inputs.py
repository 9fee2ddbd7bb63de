"""What a recipe takes from its folders and its parents, and what it is told that it loses."""

import pytest

from ovenproof.recipe.lock import Lock
from ovenproof.recipe.locked import locked_files
from ovenproof.render.context import render

BUILT_IN = "vllm-0.10.2-x86-without-ipex.patch"


def findings(workspace, status=0):
    return {
        each["id"]: each["message"] for each in workspace.json("check", "-r", "r", status=status)["findings"]
    }


def copied(workspace):
    files = render("r", workspace.load("r").recipe).files
    return sorted(name.split("/", 2)[2] for name in files if name.startswith("build-files/file-1-"))


@pytest.mark.parametrize(
    ("source", "applied", "warns"),
    [
        ({"more_patches": ["mine.patch"]}, [BUILT_IN, "mine.patch"], False),
        ({"patches": ["mine.patch"]}, ["mine.patch"], True),
        ({"patches": [], "more_patches": "mine.patch"}, ["mine.patch"], False),
        ({"patches": None}, [], False),
    ],
)
def test_a_child_adds_to_its_parents_patches_or_hears_of_their_loss(workspace, source, applied, warns):
    workspace.write("recipes/mine.patch", "")
    workspace.recipe("r", {"extends": "cpu-source", "sources": {"vllm": source}})
    assert [patch.name for patch in workspace.load("r").recipe.sources["vllm"].patches] == applied
    assert (BUILT_IN in findings(workspace).get("patches-dropped", "")) == warns


def test_set_adds_a_patch_after_the_childs(workspace):
    workspace.write("recipes/mine.patch", ""), workspace.write("last.patch", "")
    workspace.recipe("r", {"extends": "cpu-source", "sources": {"vllm": {"more_patches": ["mine.patch"]}}})
    patches = workspace.load("r", "sources.vllm.more_patches=last.patch").recipe.sources["vllm"].patches
    assert [patch.name for patch in patches] == [BUILT_IN, "mine.patch", "last.patch"]


def test_a_file_replaces_its_parents_in_the_same_folder_and_folders_add_up(workspace):
    def entries(origin):
        workspace.write(f"recipes/{origin}/conf/{origin}.txt", "")
        download = {"url": f"https://{origin}.example/v.bin", "sha256": "a" * 64, "to": "/opt/v/"}
        return [download, {"path": f"{origin}/conf", "to": "/opt/v/"}]

    workspace.recipe("parent", {"base": "debian", "files": entries("blocked")})
    workspace.recipe("r", {"extends": "parent", "files": entries("mirror")})
    files = workspace.load("r").recipe.files
    assert [file.url or file.path.parent.name for file in files] == [
        "https://mirror.example/v.bin",
        "blocked",
        "mirror",
    ]


def test_a_projects_own_folder_is_copied_without_its_outputs(workspace):
    workspace.recipe("r", {"base": "debian", "files": [{"path": "..", "to": "/app"}]})
    workspace.write("uv.lock", "theirs")
    before = locked_files(workspace.load("r").recipe)
    workspace.run("render", "-r", "r")
    workspace.write("recipes/other.lock", Lock().text())
    with workspace.project.outputs("r").exclusively():
        workspace.write("images/r/build.log", "")
    for name in ("bundle.json", "SHA256SUMS", "SIZES", "r.sif"):
        workspace.write(f"out/{name}", "")
    assert copied(workspace) == ["recipes/r.yaml", "uv.lock"]
    assert locked_files(workspace.load("r").recipe) == before


def test_exclude_has_the_patterns_of_gitignore(workspace):
    for name in ("a.py", "a.ckpt", "keep.ckpt", ".git/HEAD", "sub/data/x", "data/x", "sub/b.ckpt"):
        workspace.write(f"app/{name}", "")
    entry = {"path": "../app", "to": "/app", "exclude": [".git", "*.ckpt", "!keep.ckpt", "/data/"]}
    workspace.recipe("r", {"base": "debian", "files": [entry]})
    assert copied(workspace) == ["a.py", "keep.ckpt", "sub/data/x"]


def test_what_a_folder_loses_is_named(workspace):
    app = workspace.root / "app"
    (app / "empty").mkdir(parents=True)
    workspace.recipe("r", {"base": "debian", "files": [{"path": "../app", "to": "/app"}]})
    assert "files-empty" in findings(workspace, status=1)
    assert "has no file to copy" in workspace.error("build", "-r", "r")

    (app / "linked.py").symlink_to(workspace.write("vendored/lib.py", ""))
    (app / "vendored").symlink_to("../vendored")
    (app / "broken").symlink_to("/absent")
    assert copied(workspace) == ["linked.py"]
    assert findings(workspace)["files-left-out"].endswith("app/broken, app/empty, app/vendored")
