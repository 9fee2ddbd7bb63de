"""What a recipe means to put into its image, and would lose without a word."""

from collections.abc import Iterator

from ovenproof.advice.findings import Finding
from ovenproof.recipe.folders import listing_of
from ovenproof.recipe.resolved import Resolved
from ovenproof.system.output import shown

MOST_NAMED = 5


def lost_inputs(resolved: Resolved) -> Iterator[Finding]:
    for source, names in resolved.dropped_patches.items():
        yield Finding(
            "patches-dropped",
            "warning",
            f"sources.{source}.patches replaces the inherited list, so {', '.join(names)} is not applied.",
            "Write `more_patches` to add to that list. To drop it on purpose, also write `patches: []`.",
            f"sources.{source}.patches",
        )
    for file in resolved.recipe.files:
        if not (file.path and file.path.is_dir()):
            continue
        listing = listing_of(file.path, file.exclude)
        if not listing.copied:
            message = f"{shown(file.path)} has no file to copy."
            yield Finding(
                "files-empty", "error", message, f"To make {file.to}, use `run` with mkdir.", "files"
            )
        elif listing.lost:
            names = [shown(path) for path in listing.lost[:MOST_NAMED]]
            more = len(listing.lost) - len(names)
            yield Finding(
                "files-left-out",
                "warning",
                "Linked folders, broken links and empty folders are not copied: "
                + ", ".join([*names, *[f"and {more} more"] * bool(more)]),
                "Give a linked folder its own entry in `files`, and name what you do not need in `exclude`.",
                "files",
            )
