import pytest
import yaml

from ovenproof.recipe.export import as_yaml
from ovenproof.system.errors import OvenproofError

PARENT = """
    base: ubuntu:24.04
    apt: [gcc, curl=8*]
    pip: [transformers==4.55.0, mcp]
    env: {A: a, B: b}
    torch: {version: 2.8.0, companions: []}
    accelerator: {kind: cuda, version: 12.8, archs: [8.0, 9.0]}
    run: [echo one]
    verify: {imports: [json]}
    serve:
      model: acme/big
      revision: abc
      args: {max-num-seqs: 8, compilation-config: {level: 3, sizes: [1, 2]}}
    profiles:
      small: {args: {max-num-seqs: 2, compilation-config: null}}
"""


@pytest.fixture
def child(workspace):
    workspace.recipe("_parent", PARENT)

    def load(text, *sets, **options):
        return workspace.load(workspace.recipe("child", f"extends: _parent\n{text}"), *sets, **options).recipe

    return load


def refusal(workspace, text, *sets):
    workspace.write("recipes/bad.yaml", text)
    with pytest.raises(OvenproofError) as caught:
        workspace.load("bad", *sets)
    return str(caught.value)


def test_base_alone_is_a_recipe(workspace):
    assert workspace.load(workspace.recipe("bare", "base: ubuntu:24.04")).recipe.base == "ubuntu:24.04"


def test_mappings_merge_and_null_removes(child):
    assert child("env: {B: null, C: c}").env == {"A": "a", "C": "c"}


def test_a_key_left_empty_changes_nothing(child):
    assert child("env:\npip:\nserve:\n  args:\n    max-num-seqs:\n") == child("")


def test_package_lists_append_and_a_later_requirement_replaces(child):
    recipe = child("apt: [curl, git]\npip: [Transformers>=5, rich]\nrun: [echo one]\nverify: {imports: [re]}")
    assert recipe.apt == ("gcc", "curl", "git")
    assert recipe.pip == ("Transformers>=5", "mcp", "rich")
    assert recipe.run == ("echo one", "echo one")
    assert recipe.verify.imports == ("json", "re")


def test_other_lists_torch_and_each_argument_are_replaced(child):
    recipe = child(
        "accelerator: {archs: [8.6]}\ntorch: {channel: nightly}\n"
        "serve: {args: {compilation-config: {level: 0}}}"
    )
    assert recipe.accelerator.archs == ("8.6",)
    assert (recipe.torch.version, recipe.torch.channel) == (None, "nightly")
    assert recipe.serve.args == {"max-num-seqs": 8, "compilation-config": {"level": 0}}


def test_set_merges_as_a_file_does(child):
    assert child("", "pip=[rich]", "env.B=null", "torch.channel=nightly") == child(
        "pip: [rich]\nenv: {B: null}\ntorch: {channel: nightly}"
    )


def test_a_profile_changes_serve_and_set_has_the_last_word(child):
    assert child("", profile="small").serve.args == {"max-num-seqs": 2}
    assert child("", "serve.args.max_num_seqs=5", profile="small").serve.args == {"max-num-seqs": 5}


def test_another_model_drops_the_revision(child):
    assert child("serve: {model: acme/small}").serve.revision is None
    assert child("serve: {model: acme/big}").serve.revision == "abc"


def test_scalars_keep_their_spelling_as_text_and_their_types_in_json(child):
    recipe = child(
        "python: 3.10\nenv: {MODE: 0755, FLAG: NO, DAY: 2025-01-01, TIME: 1:30}\n"
        "serve: {args: {share: 0.90, json: {on: true, n: 1e-5, s: '1', w: no, z: null}}}"
    )
    assert recipe.python == "3.10"
    assert recipe.env.items() >= {("MODE", "0755"), ("FLAG", "NO"), ("DAY", "2025-01-01"), ("TIME", "1:30")}
    assert recipe.serve.args["share"] == "0.90"
    assert recipe.serve.args["json"] == {"on": True, "n": 1e-5, "s": "1", "w": "no", "z": None}


def test_paths_are_relative_to_the_file_that_names_them(workspace):
    note = workspace.write("common parts/note.txt", "hello")
    workspace.write("common parts/_files.yaml", "files: [{path: note.txt, to: /etc/}]\nserve: {model: ./m}")
    recipe = workspace.load(
        workspace.recipe("mine", "base: ubuntu\nextends: ../common parts/_files.yaml")
    ).recipe
    assert (recipe.files[0].path, recipe.files[0].destination) == (note, "/etc/note.txt")
    assert recipe.serve.model == str(note.with_name("m"))


def test_a_recipe_can_extend_the_built_in_one_that_it_hides(workspace):
    recipe = workspace.load(workspace.recipe("vllm-openai", "extends: vllm-openai\npip: [rich]")).recipe
    assert (recipe.base.partition(":")[0], recipe.pip) == ("vllm/vllm-openai", ("rich",))


def test_an_ancestor_reached_twice_counts_once(workspace):
    workspace.recipe("_top", "base: ubuntu\nrun: [echo once]\nenv: {A: top}")
    workspace.recipe("_left", "extends: _top\nenv: {A: left}")
    workspace.recipe("_right", "extends: _top")
    recipe = workspace.load(workspace.recipe("both", "extends: [_left, _right]")).recipe
    assert (recipe.run, recipe.env) == (("echo once",), {"A": "left"})


CLEAN = "base: ubuntu\ndescription: Café 日本\nenv: {A: a}\nserve:\n  args:\n    tensor-parallel-size: 2\n"


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.encode("utf-16"),
        f"---\n{CLEAN}...\n".encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("tensor-parallel-size", "tensor_parallel_size").encode(),
        CLEAN.replace("tensor-parallel-size", "--tensor-parallel-size").encode(),
        ("x-common: &common {A: a}\n" + CLEAN.replace("{A: a}", "{<<: *common}")).encode(),
        (CLEAN + "pip:\napt: []\nprofiles:\n").encode(),
    ],
)
def test_a_file_as_people_save_it_equals_the_clean_one(workspace, saved):
    workspace.write("recipes/saved.yml", saved)
    assert workspace.load("saved").recipe == workspace.load(workspace.recipe("clean", CLEAN)).recipe


def test_all_mistakes_are_reported_together_with_their_lines(workspace):
    message = refusal(workspace, "base: ubuntu\npips: [a]\nenv: {1X: a}\nserve:\n  modle: x\nbase: debian\n")
    assert "bad.yaml:2: unknown key 'pips'. Did you mean 'pip'?" in message
    assert "bad.yaml:3: env.1X" in message
    assert "bad.yaml:5: unknown key 'serve.modle'. Did you mean 'model'?" in message
    assert "bad.yaml:6: 'base' is repeated" in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "a recipe is a mapping"),
        ("- base", "a recipe is a mapping"),
        ("description: none", "base: this key is required"),
        ("base: ubuntu\ndescription:\ta: b", "bad.yaml:2: not valid YAML"),
        ("base: ubuntu\n---\n", "bad.yaml:2: this starts a second YAML document"),
        ("```yaml\nbase: ubuntu\n```", "bad.yaml:1: this is Markdown's fence"),
        pytest.param("x-a: [" + "1," * 490_000 + "]", "more than 50,000 values", id="wide"),
        ("base: ubuntu\nenv:\n\tA: a", "bad.yaml:3: YAML does not indent with tabs"),
        ("base: ubuntu\nextends: bad", "bad.yaml -> bad.yaml is a cycle"),
        ("extends: vllm-opnai", "Did you mean 'vllm-openai'?"),
        ("base: ubuntu\nversion: 2", "version"),
        ("base: docker://ubuntu", "no docker://"),
        ('base: "ubuntu\\nRUN id"', "is not an image"),
        ("base: ubuntu\napt: ['gcc; id']", "is not one Debian package"),
        ("base: ubuntu\npip: [--index-url=x]", "pip options are not accepted"),
        ("base: ubuntu\npip: ['a @ https://me:pw@example.org/a.whl']", "holds credentials"),
        ('base: ubuntu\nenv: {A: "a\\nb"}', "env.A: a Dockerfile cannot carry"),
        ("base: ubuntu\ntorch: {version: 2.8.0}\npip: [torch==2.9]", "may not choose torch"),
        ("base: ubuntu\nfiles: [{url: 'https://example.org/a', to: /a}]", "go together"),
        ("base: ubuntu\nfiles: [{path: absent, to: /a}]", "does not exist"),
        ("base: ubuntu\nsources: {a: {sdist: a==1, subdirectory: ../b}}", "leaves the source's folder"),
        ("base: ubuntu\nserve: {args: {api-key: k}}", "OVENPROOF_API_KEY"),
        ("base: ubuntu\nserve: {args: {max_num_seqs: 1, max-num-seqs: 2}}", "is repeated"),
        ("base: ubuntu\nserve: {smoke: {questions: [{ask: Hello, expect: ' '}]}}", "accept any answer"),
        ("base: !!python/object/apply:os.getcwd []", "expected text"),
        ("base: " + "[" * 60 + "]" * 60, "levels deep"),
        (
            "a: &a [x,x,x,x,x,x,x,x,x]\n"
            + "".join(f"{b}: &{b} [{f'*{a},' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)),
            "once aliases are expanded",
        ),
        ("base: ubuntu\n#" + "x" * 1_000_000, "is no recipe"),
        (b"base: ubuntu\ndescription: caf\xe9\n", "save the file as UTF-8"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_mistake_is_named(workspace, text, words):
    assert words in refusal(workspace, text)


@pytest.mark.parametrize(
    ("assignment", "words"), [("pip", "dotted.key=value"), ("serve.arg.x=1", "Did you mean 'args'?")]
)
def test_a_mistake_in_set_is_named(workspace, assignment, words):
    assert words in refusal(workspace, "base: ubuntu", assignment)


def test_what_show_prints_loads_as_the_same_recipe(workspace, child):
    recipe = child(
        "env: {MODE: 0755, EMPTY: '', WORD: 'null'}\nprofiles: {same: {}, other: {model: acme/small}}"
    )
    shown = as_yaml(recipe)
    assert "extends" not in yaml.safe_load(shown)
    assert workspace.load(workspace.recipe("again", shown)).recipe.model_dump() == recipe.model_dump()
