"""Downloading a model from Hugging Face, with one copy of its weights."""

import glob
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from ovenproof.models import model, weights
from ovenproof.recipe.serving import Serve
from ovenproof.recipe.validate import is_folder
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say, size
from ovenproof.system.project import require_room

OTHER_RUNTIMES = (".onnx", ".onnx_data", ".h5", ".msgpack", ".ot", ".tflite", ".mlmodel", ".pth", ".ckpt")
MISTRAL_LAYOUT = ("consolidated*", "params.json")


def obtain(serve: Serve) -> Path:
    """The folder of a whole model. One that is on this machine needs no network."""
    name, folder = model.required(serve), model.local_folder(serve)
    if is_folder(name):
        folder = Path(name)
    elif folder is None or weights.faults(folder):
        folder = _download(name, serve.revision)
    weights.require_whole(folder)
    return folder


def fetch(serve: Serve, destination: Path | None) -> Path:
    """Unlike `obtain`, ask the Hub even if a copy is here, so that a branch is brought up to date."""
    name = model.required(serve)
    if is_folder(name) and destination:
        raise OvenproofError(f"{name} is a folder already.", "Copy it with `cp -rL`.")
    if destination and any(destination.glob("*")) and not _is_download_of(name, destination):
        raise OvenproofError(f"{destination} holds other files.", "Give --out a new or empty folder.")
    folder = Path(name) if is_folder(name) else _download(name, serve.revision, destination)
    weights.require_whole(folder)
    return folder


def _is_download_of(hub_id: str, folder: Path) -> bool:
    """huggingface_hub notes the commit of each file that it finishes. Another model has no such commit."""
    from huggingface_hub import revision_exists

    notes = folder / ".cache/huggingface/download"
    commits = {commit for each in notes.glob("*.metadata") for commit in each.read_text().split()[:1]}
    if not commits:  # It was stopped before its first file.
        return notes.is_dir() or [each.name for each in folder.iterdir()] == [".cache"]
    with _explained(hub_id, None):
        return all(revision_exists(hub_id, commit) for commit in commits)


def _download(hub_id: str, revision: str | None, destination: Path | None = None) -> Path:
    """Into the Hugging Face cache, or as plain files into `destination`. Finished files are kept."""
    from huggingface_hub import HfApi, snapshot_download
    from huggingface_hub.hf_api import RepoFile

    with _explained(hub_id, revision):
        HfApi().model_info(hub_id, revision=revision)  # It fails at once, where the listing would retry.
        listing = HfApi().list_repo_tree(hub_id, revision=revision, recursive=True)
        sizes = wanted({each.path: each.size for each in listing if isinstance(each, RepoFile)})
        present = destination or model.local_folder(Serve(model=hub_id, revision=revision))
        needed = sum(count for name, count in sizes.items() if not (present and (present / name).exists()))
        require_room(destination or model.hub_cache(), needed, "The model", "set HF_HOME to")
        say(f"Fetching {hub_id}: {len(sizes)} files, {size(needed)} to download")
        # The configuration comes last, so that an interrupted download never passes for a model.
        for names in ([name for name in sizes if name not in weights.CONFIGS], list(sizes)):
            patterns = [glob.escape(name) for name in names]
            folder = snapshot_download(
                hub_id, revision=revision, allow_patterns=patterns, local_dir=destination
            )
    return Path(folder)


def wanted(sizes: Mapping[str, int]) -> dict[str, int]:
    """Leave out weights in a second format, and folders such as original/ and metal/ that repeat them."""
    paths = [PurePosixPath(name) for name in sizes]
    weight_files = [path for path in paths if path.suffix in (*weights.FORMATS, *OTHER_RUNTIMES)]
    at_top = [path for path in weight_files if len(path.parts) == 1]
    best = next((suffix for suffix in weights.FORMATS if any(path.suffix == suffix for path in at_top)), None)
    if best is None:
        return dict(sizes)
    kept = [path for path in at_top if path.suffix == best]
    dropped = {path.parts[0] for path in weight_files if path not in kept}
    # Mistral's models come a second time, in a layout of their own.
    if any(not path.match(MISTRAL_LAYOUT[0]) for path in kept) and "config.json" in sizes:
        dropped |= {path.name for path in paths if any(map(path.match, MISTRAL_LAYOUT))}
    return {str(path): sizes[str(path)] for path in paths if path.parts[0] not in dropped}


@contextmanager
def _explained(hub_id: str, revision: str | None) -> Iterator[None]:
    from huggingface_hub import errors
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        yield
    except errors.GatedRepoError:
        raise OvenproofError(
            f"{hub_id} is a gated model.", "Accept its terms on its Hugging Face page, and set HF_TOKEN."
        ) from None
    except errors.RevisionNotFoundError:
        raise OvenproofError(f"{hub_id} has no revision '{revision}'.", "Correct serve.revision.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise OvenproofError(
            f"Hugging Face has no model {hub_id} that you may read, and there is no such folder.",
            "Check its spelling. For a private model, set HF_TOKEN.",
        ) from None
    except (httpx.HTTPError, errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled) as error:
        raise OvenproofError(
            f"{hub_id} could not be downloaded: {' '.join(str(error).split())}",
            "Check the network and HF_TOKEN, then run this again: finished files are kept. "
            "Or give a folder with --model.",
        ) from None
