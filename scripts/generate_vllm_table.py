# /// script
# requires-python = ">=3.11"
# dependencies = ["packaging", "unearth==0.19.0"]
# ///
"""Writes the tables of what each vLLM accepts, which `check` reads, from vLLM's releases on PyPI.

    uv run scripts/generate_vllm_table.py [--downloads FOLDER]

The releases are parsed and never run, so this needs no torch and no GPU. In the table, a release lists what
it changed, and null removes. A flag is a toggle (--x and --no-x), a switch (--x alone), or named after the
kind of value that it takes.
"""

import argparse
import hashlib
import json
import re
import tempfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.version import Version
from unearth import Link, PackageFinder
from vllm_source import registries
from vllm_source.pairs import pairs
from vllm_source.parser import Parser
from vllm_source.syntax import Section, Sources, read_archive

PACKAGE = Path(__file__).resolve().parents[1] / "src/ovenproof"
TABLE = PACKAGE / "advice/data/vllm-releases.json"
CUDA_TABLE = PACKAGE / "recipe/vllm-cuda.json"


def describe(sources: Sources, transformers: Sources) -> dict[str, Section]:
    parser, registered = Parser(sources), registries.values(sources)
    described = {
        "flags": parser.flags,
        "aliases": parser.aliases,
        "keys": parser.keys,
        "values": parser.values
        | {f"{name}={value}": "" for name in registered for value in registered[name]},
        "pairs": pairs(parser),
        "variables": registries.variables(sources),
        "backends": registries.backends(sources),
        "quantizations": registries.quantizations(sources),
        "architectures": registries.architectures(sources),
        "model_types": registries.model_types(sources, transformers),
    }
    if empty := [name for name, section in (described | registered).items() if not section]:
        raise SystemExit(f"Found no {empty[0]}: vLLM has moved them, and this script has to follow.")
    return described


def changes(before: dict[str, Section], after: dict[str, Section]) -> dict[str, dict[str, str | None]]:
    changed = {
        name: {
            key: section.get(key)
            for key in sorted({*section, *before.get(name, {})})
            if section.get(key) != before.get(name, {}).get(key)
        }
        for name, section in after.items()
    }
    return {name: section for name, section in changed.items() if section}


class Index:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.finder = PackageFinder(ignore_compatibility=True)

    def releases(self, requirement: str, *, prefer_wheel: bool) -> dict[str, Link]:
        """Return one file of each release, the oldest release first."""
        packages = sorted(self.finder.find_matches(requirement), key=lambda package: package.link.filename)
        packages.sort(key=lambda package: package.link.is_wheel == prefer_wheel)
        links = {package.version: package.link for package in packages}
        return {version: links[version] for version in sorted(links, key=Version)}

    def read(self, link: Link) -> Sources:
        path = self.folder / link.filename
        if not path.exists():
            with self.finder.session.get_stream(link.normalized) as response, path.open("wb") as file:
                response.raise_for_status()
                file.writelines(response.iter_bytes())
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        if checksum != link.hashes["sha256"]:
            raise SystemExit(f"{path} differs from the index's checksum. Remove it, and run this again.")
        return read_archive(path)

    def transformers_for(self, release: Link, sources: Sources) -> Link:
        """Return the Transformers that an image got which was built on the day of a vLLM release."""
        metadata = next(text for name, text in sources.items() if name.endswith(("PKG-INFO", "METADATA")))
        requirement = Requirement(re.search(r"^Requires-Dist: (transformers\b.*)", metadata, re.MULTILINE)[1])
        links = self.releases(str(requirement), prefer_wheel=True).values()
        return [link for link in links if link.upload_time <= release.upload_time][-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--downloads", type=Path, help="keep the archives here for the next run")
    kept = parser.parse_args().downloads
    rows = []
    before: dict[str, Section] = {}
    cuda_versions: dict[str, str] = {}
    cuda = None
    with tempfile.TemporaryDirectory() as scratch:
        index = Index(kept or Path(scratch))
        index.folder.mkdir(parents=True, exist_ok=True)
        for version, link in index.releases("vllm>=0.10.0", prefer_wheel=False).items():
            sources = index.read(link)
            transformers = index.transformers_for(link, sources)
            after = describe(sources, index.read(transformers))
            print(version, *(f"{len(section)} {name}" for name, section in after.items()), sep=", ")
            source = f"{link.filename} sha256:{link.hashes['sha256']}, with {transformers.filename}"
            rows.append({"release": version, "source": source} | changes(before, after))
            before = after
            # A release without a source archive is taken to have the CUDA of the one before.
            cuda = cuda_versions[version] = registries.cuda(sources) or cuda
    for path, content in ((TABLE, rows), (CUDA_TABLE, cuda_versions)):
        path.write_text(json.dumps(content, indent=1) + "\n")


if __name__ == "__main__":
    main()
