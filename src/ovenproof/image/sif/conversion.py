"""Converting an image into a SIF at a path, unless that very SIF is there."""

from pathlib import Path

from ovenproof.image.sif import squash, stored
from ovenproof.image.sif.convert import convert
from ovenproof.image.sif.stored import Sif
from ovenproof.system.containers import ContainerTool
from ovenproof.system.output import say, shown
from ovenproof.system.project import Outputs


def into_outputs(outputs: Outputs, tool: ContainerTool, reference: str, compression: str | None) -> Sif:
    with outputs.exclusively():
        return to_path(tool, reference, compression, outputs.sif, outputs.sif_checksum)


def to_path(
    tool: ContainerTool, reference: str, compression: str | None, path: Path, record: Path | None = None
) -> Sif:
    """`record` is the file that remembers the SIF's checksum."""
    image, there = tool.required_image(reference), stored.ours(path)
    is_same_image = there is not None and there.labels.get(stored.IMAGE_ID_LABEL) == image.id
    if there and is_same_image and compression in (None, there.compression):
        return stored.describe(path, record)
    say(f"Converting {reference} to {shown(path)}")
    convert(tool, image, compression or squash.DEFAULT_COMPRESSION, path)
    return stored.describe(path, record, rebuilt=True)
