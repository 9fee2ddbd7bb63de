"""A recipe's text stays text in the rendered files. The container tests build a sample of it."""

import json
import re
import subprocess

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ovenproof.render.context import DEFINITION, DOCKERFILE, render
from ovenproof.system.errors import InputError
from support.serving import ANY_LINE, ANY_TEXT

each_with_one_workspace = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
BREAKS = ["\n", "\r", "\\\n", "\\", "\x85", "\u2028", "'", '"', " ", ";", "#", "/../", "$(", "`", "a"]
ADDITIONS = st.lists(st.sampled_from([*BREAKS, "RUN id", "%post", "Bootstrap: docker"]), max_size=4).map(
    "".join
)
SOURCE = {"git": "https://git.test/a"}
PLACES = {
    "base": lambda text: {"base": f"ubuntu{text}"},
    "apt": lambda text: {"apt": [f"gcc{text}"]},
    "pip": lambda text: {"pip": [f"rich @ https://files.test/{text}"]},
    "env": lambda text: {"env": {f"A{text}": text}},
    "env.A": lambda text: {"env": {"A": text}},
    "files.to": lambda text: {"files": [{"path": "note", "to": f"/a{text}b"}]},
    "files.url": lambda text: {
        "files": [{"url": f"https://files.test/{text}", "sha256": "0" * 64, "to": "/a"}]
    },
    "sources": lambda text: {"sources": {f"a{text}": SOURCE}},
    "sources.a.ref": lambda text: {"sources": {"a": SOURCE | {"ref": f"main{text}"}}},
    "sources.a.subdirectory": lambda text: {"sources": {"a": SOURCE | {"subdirectory": f"a{text}b"}}},
    "sources.a.env": lambda text: {"sources": {"a": SOURCE | {"env": {"A": text}}}},
}


def rendered(workspace, keys):
    workspace.write("recipes/note", "")
    text = json.dumps({"base": "ubuntu", **keys}, ensure_ascii=False)
    # To YAML these two are line breaks, unless they are escaped.
    workspace.write("recipes/any.yaml", text.replace("\x85", r"\N").replace("\u2028", r"\L").encode())
    return render("any", workspace.load("any").recipe).files


def outline(files):
    """The Dockerfile's instructions and the definition's sections, as their parsers divide them."""
    instructions = re.sub(r"\\[ \t]*\n", "", files[DOCKERFILE].decode()).splitlines()
    sections = re.findall(r"^\s*(%\w+|Bootstrap:)", files[DEFINITION].decode().replace("\r", "\n"), re.M)
    return [line.split()[0] for line in instructions if line], sections


@pytest.mark.parametrize("place", PLACES)
@given(text=ADDITIONS)
@settings(each_with_one_workspace, max_examples=25)
def test_no_name_package_or_path_adds_an_instruction_or_leaves_the_folder(workspace, place, text):
    try:
        files = rendered(workspace, PLACES[place](text))
    except InputError as error:
        refused = {problem.message.partition(":")[0].partition(".")[0] for problem in error.problems}
    else:
        refused = set()
        assert outline(files) == outline(rendered(workspace, PLACES[place]("")))
        assert not any(".." in name.split("/") or name.startswith("/") for name in files)
    assert refused <= {place.partition(".")[0]}


@given(text=ANY_LINE)
@each_with_one_workspace
def test_any_line_arrives_through_a_definition(workspace, text):
    definition = rendered(workspace, {"env": {"A": text}})[DEFINITION].decode()
    assert "{{" not in definition
    environment = definition.partition("\n%environment\n")[2].partition("\n%labels\n")[0]
    assert subprocess.check_output(["sh", "-c", f"{environment}\nprintenv A"]).decode() == f"{text}\n"


@given(before=ANY_TEXT, after=ANY_TEXT, end=st.sampled_from("\n\r"))
@each_with_one_workspace
def test_a_line_break_in_env_is_refused_by_name(workspace, before, after, end):
    with pytest.raises(InputError, match=r"env\.A: a Dockerfile cannot carry"):
        rendered(workspace, {"env": {"A": before + end + after}})
