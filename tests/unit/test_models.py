import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ovenproof.models import download, model, weights
from ovenproof.recipe.serving import Serve
from ovenproof.system.errors import OvenproofError
from support.hub import hub
from support.serving import free_port, running, safetensors, write_model, write_snapshot

SMALL = ["config.json", "tokenizer.json", "chat_template.jinja"]


@pytest.mark.parametrize(
    ("kept", "left_out"),
    [
        (
            ["model-00000-of-00014.safetensors", "model.safetensors.index.json"],
            ["original/model--00001-of-00007.safetensors", "original/config.json", "metal/model.bin"],
        ),
        (
            ["model.safetensors", "1_Pooling/config.json"],
            ["pytorch_model.bin", "tf_model.h5", "onnx/model.onnx"],
        ),
        (["pytorch_model.bin"], ["flax_model.msgpack"]),
        (
            ["model-1.safetensors"],
            ["consolidated.safetensors", "consolidated.safetensors.index.json", "params.json"],
        ),
        (["consolidated.safetensors", "params.json"], []),
    ],
)
def test_the_weights_are_downloaded_once(kept, left_out):
    assert list(download.wanted(dict.fromkeys([*SMALL, *kept, *left_out], 1))) == [*SMALL, *kept]


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("model.safetensors", safetensors()[:-1], "model.safetensors is truncated"),
        ("model.safetensors", safetensors()[:20], "no whole safetensors header"),
        ("model.safetensors", b"", "no whole safetensors header"),
        ("model.safetensors", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        ("model.safetensors", None, "there are no weights"),
        ("config.json", None, "config.json is missing"),
        (
            "model.safetensors.index.json",
            b'{"weight_map": {"w": "two.safetensors"}}',
            "two.safetensors is missing",
        ),
    ],
)
def test_a_damaged_model_is_refused_before_a_server_starts(tmp_path, name, content, words):
    folder = write_model(tmp_path / "model")
    weights.require_whole(folder)
    (folder / name).unlink(missing_ok=True)
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(OvenproofError, match=words):
        weights.require_whole(folder)


def test_the_folder_above_the_snapshots_points_to_them(tmp_path):
    snapshot = write_snapshot(tmp_path)
    with pytest.raises(OvenproofError, match=f"Give its snapshot, {snapshot}"):
        weights.require_whole(snapshot.parents[1])


def test_a_cached_model_needs_no_network(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    snapshot = write_snapshot(tmp_path)
    assert download.obtain(Serve(model="acme/tiny")) == snapshot
    assert model.local_folder(Serve(model="acme/tiny", revision="other")) is None


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("acme/big", ("acme/big", "abc")),
        ("acme/small", ("acme/small", None)),
        ("acme/big@v2", ("acme/big", "v2")),
    ],
)
def test_the_revision_goes_with_the_model(given, expected):
    chosen = model.choose(Serve(model="acme/big", revision="abc"), given)
    assert (chosen.model, chosen.revision) == expected


class RefusingHub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.authorizations.append(self.headers["Authorization"])
        self.send_response(self.server.status)
        self.send_header("X-Error-Code", self.server.code)
        self.end_headers()
        self.wfile.write(json.dumps({"error": self.server.code}).encode())

    def log_message(self, *_):
        pass


@pytest.mark.parametrize(
    ("status", "code", "words"),
    [
        (403, "GatedRepo", "Accept its terms"),
        (404, "RepoNotFound", "no model acme/big"),
        (404, "RevisionNotFound", "no revision 'v9'"),
    ],
)
def test_a_refusal_by_the_hub_is_explained(workspace, status, code, words):
    refusing = ThreadingHTTPServer(("127.0.0.1", 0), RefusingHub)
    refusing.status, refusing.code, refusing.authorizations = status, code, []
    env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{refusing.server_port}",
        "HF_TOKEN": "planted",
        "HF_HOME": str(workspace.root),
    }
    with running(refusing):
        message = workspace.error("fetch", "--model", "acme/big@v9", env=env)
    assert words in message
    assert "planted" not in message
    assert "Bearer planted" in refusing.authorizations


def test_an_unreachable_hub_is_explained(workspace):
    env = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HOME": str(workspace.root)}
    assert "could not be downloaded" in workspace.error("fetch", "--model", "acme/big", env=env)


def test_fetch_goes_on_in_its_own_folder_and_overwrites_no_other(workspace):
    files = {"config.json": b"{}", "model.safetensors": safetensors()}
    fetch = ("fetch", "--model", "acme/tiny", "--out")
    with hub({"acme/tiny": files}) as endpoint:
        workspace.env |= {"HF_ENDPOINT": endpoint, "HF_HOME": str(workspace.root / "home/.cache/huggingface")}
        workspace.write("tiny/.cache/huggingface/CACHEDIR.TAG", "")  # All that the earliest stop leaves.
        workspace.run(*fetch, "tiny")
        (workspace.root / "tiny/config.json").unlink()
        workspace.run(*fetch, "tiny")
        assert (workspace.root / "tiny/config.json").read_bytes() == b"{}"

        workspace.write("home/.cache/huggingface/token", "")
        workspace.write("other/.cache/huggingface/download/config.json.metadata", f"{'2' * 40}\netag\n1.0\n")
        for folder in ("home", "other"):
            theirs = workspace.write(f"{folder}/config.json", "theirs")
            assert "holds other files" in workspace.error(*fetch, folder)
            assert theirs.read_text() == "theirs"
