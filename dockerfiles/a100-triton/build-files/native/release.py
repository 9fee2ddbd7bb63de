"""A release's wheel and source archive, and how a source differs from them."""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import os
import tarfile
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Optional

from .library import Library, NotALibraryError

Changes = Mapping[str, Optional[bytes]]
"""The content of each file that differs, or None for one that is gone."""

# No compile reads these.
UNBUILT = ("*.md", "*.rst", "PKG-INFO", "*.egg-info", "*/__pycache__", ".git*", ".*ignore", ".*_cache")
UNBUILT_AT_THE_TOP = (
    *("benchmarks", "doc", "docker", "docs", "examples", "test", "tests"),
    *(".buildkite", ".idea", ".pre-commit-config.yaml", ".readthedocs.yaml", ".venv", ".vscode"),
)
# Making a source archive writes these, so a checkout lacks them.
GENERATED = ("setup.cfg", "*/_version.py")
# Inside a package, these are installed as they are.
PYTHON_SUFFIXES = (".py", ".pyi", ".typed", ".json", ".yaml", ".yml", ".jinja", ".txt", ".md", ".js", ".css")


class BuiltRelease:
    def __init__(self, folder: Path, leave_out: Sequence[str]) -> None:
        (wheel,) = folder.glob("*.whl")
        (archive,) = (path for path in folder.iterdir() if path != wheel)
        self._wheel = zipfile.ZipFile(wheel)
        self._source_files = dict(_files_in(archive))
        self._leave_out = leave_out
        self.file_name = wheel.name
        self.title = " ".join(wheel.name.split("-")[:2])
        self._names = [name for name in self._wheel.namelist() if not name.endswith("/")]
        self._tops = {name.partition("/")[0] for name in self._names}
        (self._info,) = (top for top in self._tops if top.endswith(".dist-info"))

    def metadata(self) -> str:
        return self._wheel.read(f"{self._info}/METADATA").decode()

    def libraries(self) -> dict[str, Library]:
        libraries = {}
        for name in self._names:
            if name.endswith(".so") and not matches(name, self._leave_out):
                with suppress(NotALibraryError):  # Such as a linker script, which no server loads.
                    libraries[name] = Library(self._wheel.read(name))
        return libraries

    def changes_in(self, source: Path) -> Changes:
        """Compare a source's files with the release's, by content."""
        released = self._source_files
        found = (path for path in source.rglob("*") if path.is_file() or path.is_symlink())
        paths = {path.relative_to(source).as_posix(): path for path in found}
        changes: dict[str, bytes | None] = {}
        for name in sorted(paths.keys() | released.keys()):
            if self._is_unbuilt(name) or (name not in paths and matches(name, GENERATED)):
                continue
            content = _content_of(paths[name]) if name in paths else None
            if content != released.get(name):
                changes[name] = content
        return changes

    def is_python(self, name: str) -> bool:
        """Say whether a source's file goes into the wheel as it is. When in doubt, it does not."""
        installed = PurePosixPath(installed_name(name))
        if not self._is_in_a_package(name) or installed.suffix not in PYTHON_SUFFIXES:
            return False
        is_only_for_the_build = name in self._source_files and str(installed) not in self._names
        if is_only_for_the_build or installed.name == "CMakeLists.txt":
            return False
        # Cython and mypyc compile a module into a library of its name.
        compiled = f"{installed.with_suffix('')}."
        return not any(each.startswith(compiled) and each.endswith(".so") for each in self._names)

    def write_wheel(self, changes: Changes, folder: Path) -> None:
        """Write the release's wheel with the changed files in it. The same changes give the same bytes."""
        changed = {installed_name(name): content for name, content in changes.items()}
        released = set(self._names)
        record_name = f"{self._info}/RECORD"
        record = io.StringIO()
        rows = csv.writer(record, lineterminator="\n")
        folder.mkdir(parents=True)
        # Not compressed: the next step unpacks it, and compressing would take longer than all the rest.
        with zipfile.ZipFile(folder / self.file_name, "w") as wheel:
            for name in sorted((released | changed.keys()) - {record_name}):
                content = changed[name] if name in changed else self._wheel.read(name)
                if content is None or matches(name, self._leave_out):
                    continue
                member = zipfile.ZipInfo(name)
                member.external_attr = (
                    self._wheel.getinfo(name).external_attr if name in released else 0o644 << 16
                )
                wheel.writestr(member, content)
                digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
                rows.writerow([name, f"sha256={digest}", len(content)])
            rows.writerow([record_name, "", ""])
            wheel.writestr(zipfile.ZipInfo(record_name), record.getvalue())

    def _is_in_a_package(self, name: str) -> bool:
        return installed_name(name).partition("/")[0] in self._tops

    def _is_unbuilt(self, name: str) -> bool:
        if self._is_in_a_package(name):
            return "/__pycache__/" in name
        return name.partition("/")[0] in UNBUILT_AT_THE_TOP or matches(name, UNBUILT)


def _files_in(path: Path) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(path) as archive:
        for member in archive:
            try:
                file = archive.extractfile(member)
            except KeyError:  # A link that leads out of the archive.
                file = None
            if file or member.issym():
                yield member.name.partition("/")[2], file.read() if file else os.fsencode(member.linkname)


def _content_of(path: Path) -> bytes:
    """A link to anything but a file counts by its target."""
    return path.read_bytes() if path.is_file() else os.fsencode(path.readlink())


def installed_name(name: str) -> str:
    return name.removeprefix("src/")


def matches(name: str, patterns: Sequence[str]) -> bool:
    """Say whether a pattern matches the file, or a folder that holds it."""
    return any(fnmatchcase(name, each) or fnmatchcase(name, f"{each.rstrip('/')}/*") for each in patterns)
