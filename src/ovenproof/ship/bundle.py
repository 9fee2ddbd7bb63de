"""One folder that holds all that an offline cluster needs."""

import hashlib
import json
import re
import shlex
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from ovenproof.proof import probe_file
from ovenproof.proof.canary import MAKER
from ovenproof.recipe.lock import sha256_of
from ovenproof.run import apptainer
from ovenproof.ship import slurm
from ovenproof.ship.job import Job
from ovenproof.ship.slurm import WEIGHT_FOLDERS
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import activity, say, shown
from ovenproof.system.project import replacing, require_room

MANIFEST = "bundle.json"
SCRIPT = "job.sh"
PROBE = "probe.py"


def require_ours_or_empty(folder: Path) -> None:
    strangers = (path for path in folder.rglob("*") if not path.is_dir() and path.suffix != ".partial")
    if folder.is_file() or (not _manifest(folder) and any(strangers)):
        raise OvenproofError(f"{shown(folder)} exists, and is no bundle.", "Give --out a new folder.")


def write(folder: Path, job: Job, copies: Mapping[str, Path]) -> int:
    """Write the bundle and return its size. An earlier one stays whole until every new file is."""
    require_ours_or_empty(folder)
    copies = {**copies, "canary.py": MAKER}
    if odd := [name for name in copies if "\\" in name or not name.isprintable()]:
        raise OvenproofError(f"A list of checksums cannot carry the name {odd[0]!r}.", "Rename that file.")
    for abandoned in _abandoned(folder):
        abandoned.unlink()
    stamps = {name: _stamp(source) for name, source in copies.items()}
    earlier_digests = _listed_digests(folder)
    digests = _digests(copies, _still_known(earlier_digests, stamps, folder))
    changed = {
        name: source
        for name, source in copies.items()
        if digests[name] != earlier_digests.get(name, digests[name]) or not _same(source, folder / name)
    }
    require_room(
        folder, sum(source.stat().st_size for source in changed.values()), "The bundle", "give --out"
    )
    earlier, ours = _manifest(folder), {*_listed(folder), *_listed(folder, "spared")}
    spared: set[str] = set()
    if any(map(_is_weight, copies)):
        _refuse_other_weights(folder, ours | (set(copies) - set(changed)))
    elif spared := set(filter(_is_weight, ours)):
        # They took long to copy, and may be the very folder that --model names.
        say(f"note: the weights in {shown(folder)} are no part of the bundle any more, but stay there.")
    outdated = ours - set(copies) - spared - {PROBE}

    sizes = {name: source.stat().st_size for name, source in copies.items()}
    with ExitStack() as files, activity("Writing the bundle") as show:
        for name, source in changed.items():
            show(name)
            # With its date, by which both this function and rsync know an unchanged file.
            copy = Path(shutil.copy2(source, files.enter_context(replacing(folder / name))))
            copy.chmod(0o755 if copy.stat().st_mode & 0o100 else 0o644)
        probe = probe_file.source().encode()
        digests[PROBE], sizes[PROBE] = _digest(probe), len(probe)
        # The job script has no checksum, because people edit its #SBATCH lines.
        script = slurm.script(job)
        record = {"version": 1, "files": list(digests), "script_sha256": _digest(script.encode())}
        record |= {"spared": sorted(spared), "source_stamps": stamps}
        texts = {
            "SHA256SUMS": "".join(f"{digest}  {name}\n" for name, digest in digests.items()),
            "SIZES": "".join(f"{count} {name}\n" for name, count in sizes.items()),
            SCRIPT: script,
            PROBE: probe_file.source(),
            "README.md": apptainer.render(slurm.TEMPLATES / "README.md.j2", job.launch, job=job),
            MANIFEST: json.dumps({**job.probe_settings["about"], **record}, indent=2) + "\n",
        }
        for name, text in texts.items():
            partial = files.enter_context(replacing(folder / name))
            partial.write_text(text, encoding="utf-8")
            partial.chmod(0o755 if name == SCRIPT else 0o644)
        if edited := _edited_script(folder, earlier):
            backup = shutil.copy2(folder / SCRIPT, folder / f"job.edited-{edited[:8]}.sh")
            say(f"note: {SCRIPT} had been edited, and is kept as {shown(Path(backup))}.")
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    return sum(sizes.values())


def rsync_line(folder: Path, job: Job) -> str:
    host = job.site.transfer or job.site.login or "CLUSTER"
    options = ["-a", "--partial", "--info=progress2", "--exclude=/cache", "--exclude=/runs"]
    return shlex.join(["rsync", *options, f"{folder}/", f"{host}:{job.launch.recipe}/"])


def _refuse_other_weights(folder: Path, known: set[str]) -> None:
    """They would be overwritten, or else the job would refuse them."""
    for path in _in_weight_folders(folder, "*"):
        name = path.relative_to(folder).as_posix()
        if path.is_file() and name not in known and "/." not in name:
            raise OvenproofError(
                f"{shown(path)} is no part of the bundle, and would be mixed with its model.",
                "Move it away, or give --out a new folder.",
            )


def _is_weight(name: str) -> bool:
    return name.partition("/")[0] in WEIGHT_FOLDERS


def _in_weight_folders(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for name in WEIGHT_FOLDERS for path in (folder / name).rglob(pattern))


def _still_known(digests: Mapping[str, str], stamps: Mapping[str, str], folder: Path) -> dict[str, str]:
    """Return the digests of the sources that have not changed since the bundle in `folder` was written."""
    earlier = _manifest(folder).get("source_stamps")
    if not isinstance(earlier, dict):
        return {}
    return {name: digests[name] for name in stamps if name in digests and earlier.get(name) == stamps[name]}


def _digests(copies: Mapping[str, Path], known: Mapping[str, str]) -> dict[str, str]:
    digests = {}
    with activity("Hashing the bundle's files") as show:
        for name, source in copies.items():
            show(name)
            digests[name] = known.get(name) or sha256_of(source)
    return digests


def _stamp(source: Path) -> str:
    """Return what changes whenever a file does, even if its size and date are put back."""
    status = source.stat()
    return f"{status.st_ino}-{status.st_size}-{status.st_ctime_ns}"


def _listed_digests(folder: Path) -> dict[str, str]:
    with suppress(OSError):
        text = (folder / "SHA256SUMS").read_text(encoding="utf-8", errors="replace")
        return {name: digest for digest, name in re.findall(r"^([0-9a-f]{64})  (.+)$", text, re.MULTILINE)}
    return {}


def _same(source: Path, copy: Path) -> bool:
    if not copy.exists():
        return False
    before, after = source.stat(), copy.stat()
    return (before.st_size, before.st_mtime_ns) == (after.st_size, after.st_mtime_ns)


def own_files(folder: Path) -> list[Path]:
    """What ovenproof put into a bundle, as against jobs' output and the user's edits."""
    manifest = _manifest(folder)
    script = [] if _edited_script(folder, manifest) else [SCRIPT]
    names = (
        [*_listed(folder), *script, "SHA256SUMS", "SIZES", "README.md", "cache", MANIFEST] if manifest else []
    )
    return [*_abandoned(folder), *(folder / name for name in names if (folder / name).exists())]


def _abandoned(folder: Path) -> list[Path]:
    return [*folder.glob(".*.partial"), *_in_weight_folders(folder, ".*.partial")]


def _manifest(folder: Path) -> dict[str, Any]:
    """Empty unless the folder holds a bundle of ours."""
    with suppress(OSError, ValueError, TypeError):
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
        if {"version", "files", "script_sha256"} <= set(manifest):
            return manifest
    return {}


def _listed(folder: Path, key: str = "files") -> list[str]:
    names = map(str, _manifest(folder).get(key, []))
    return [
        name
        for name in names
        if (folder / name).resolve().is_relative_to(folder.resolve()) and (folder / name).is_file()
    ]


def _edited_script(folder: Path, manifest: Mapping[str, Any]) -> str | None:
    """The digest of the job script, if it is no longer the one that was written."""
    found = _digest((folder / SCRIPT).read_bytes()) if (folder / SCRIPT).is_file() else None
    return None if found == manifest.get("script_sha256") else found


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
