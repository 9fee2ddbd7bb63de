"""Getting base images: pulled from a registry, or bootstrapped from Debian's packages."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

from ovenproof.recipe.values import DEBOOTSTRAP
from ovenproof.render.dockerfile import BOOTSTRAPPED, image_reference
from ovenproof.render.templating import BOOTSTRAP_OPTIONS
from ovenproof.system import process
from ovenproof.system.containers import ContainerTool
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import activity, say
from ovenproof.system.scratch import private_folder

# With dates fixed, the same packages give the same archive, and `build --fresh` then recompiles nothing.
_EPOCH = "1700000000"
_FORGET_HOST = '--customize-hook=rm -f "$1/etc/resolv.conf" "$1/etc/hostname"'
_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def local_id(tool: ContainerTool, base: str) -> str | None:
    """A bootstrapped base gets a new id at each import, so it goes by its layer, which is reproducible."""
    image = tool.image(image_reference(base))
    return (
        None
        if image is None
        else (image.attrs["RootFS"]["Layers"][0] if base.startswith(DEBOOTSTRAP) else image.id)
    )


def obtain(tool: ContainerTool, base: str) -> str:
    """Fetch the newest state of `base`, and return its id."""
    if base.startswith(DEBOOTSTRAP):
        _bootstrap(tool, base.removeprefix(DEBOOTSTRAP))
    else:
        _pull(tool, base)
    identity = local_id(tool, base)
    assert identity, f"{tool.name} reported success, but has no {base}"
    return identity


def registry_digest(tool: ContainerTool, base: str) -> str | None:
    """What pins `base` on any machine. Podman gives its own builds a digest too, under localhost/."""
    image = None if base.startswith("localhost/") else tool.image(base)
    known = (image and image.attrs.get("RepoDigests")) or []
    digests = [each.partition("@")[2] for each in known if _repository(each) == _repository(base)]
    return min(digests, default=None)


def _repository(image: str) -> str:
    return fully_qualified(re.sub(r"(:[\w.-]+)?(@.*)?$", "", image)).replace(
        "docker.io/library/", "docker.io/"
    )


def debootstrap(suite: str, archive: Path) -> None:
    process.require("mmdebstrap", "Install it: sudo apt-get install mmdebstrap debian-archive-keyring uidmap")
    say(f"Bootstrapping Debian {suite}")
    with activity("mmdebstrap"):
        process.run(
            # Through standard output, because in its user namespace it cannot write to our folders.
            [
                "sh",
                "-c",
                'exec "$@" >"$0"',
                archive,
                "mmdebstrap",
                *BOOTSTRAP_OPTIONS,
                _FORGET_HOST,
                suite,
                "-",
            ],
            env={"SOURCE_DATE_EPOCH": _EPOCH},
            failure=f"Debian {suite} could not be bootstrapped.",
            remedy=f"Check the suite's name and the network, or use the base debian:{suite}-slim.",
        )


def _bootstrap(tool: ContainerTool, suite: str) -> None:
    with private_folder() as folder:
        archive = folder / "base.tar"
        debootstrap(suite, archive)
        with archive.open("rb") as file:
            layer = f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
        present = tool.image(f"{BOOTSTRAPPED}:{suite}")
        if present is None or present.attrs["RootFS"]["Layers"] != [layer]:
            process.run(
                [tool.name, "import", "--change", f"ENV PATH={_PATH}", archive, f"{BOOTSTRAPPED}:{suite}"],
                failure=f"{tool.name} could not import the bootstrapped base.",
                remedy=f"Check the free space in {tool.name}'s storage.",
            )


def _pull(tool: ContainerTool, base: str) -> None:
    """The command line pulls, because it knows the user's logins and draws the progress."""
    if tool.image(base) and registry_digest(tool, base) is None:
        return  # Built, loaded or named on this machine: no registry has a newer one.
    say(f"Pulling {base}")
    with process.started(
        [tool.name, "pull", fully_qualified(base)], stdout=sys.stderr, stderr=subprocess.STDOUT
    ) as pull:
        if pull.wait():
            raise OvenproofError(
                f"The base image {base} could not be pulled.",
                f"Check its name, the network and `{tool.name} login`. Without a registry, "
                f"`{tool.name} load` it, or use a recipe whose base is debootstrap:SUITE.",
            )


def fully_qualified(image: str) -> str:
    """Podman has no default registry, and refuses a name without one."""
    first, slash, _ = image.partition("/")
    has_registry = slash and ("." in first or ":" in first or first == "localhost")
    return image if has_registry else f"docker.io/{image}"
