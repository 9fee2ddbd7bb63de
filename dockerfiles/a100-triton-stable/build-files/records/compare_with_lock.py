"""Fails unless the image has the packages in locked.json, beside the base's and its own wheels."""

import json
import re
import sys
from importlib import metadata
from pathlib import Path

HERE = Path(__file__).parent


def normalized(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


locked = json.loads((HERE / "locked.json").read_text())
# Reversed, so that the copy which an import would find wins.
installed = {
    normalized(each.metadata["Name"] or ""): each.version for each in reversed(list(metadata.distributions()))
}
compiled_here = {normalized(path.read_text().split("==")[0]) for path in HERE.glob("wheels/*.txt")}
known = {*locked, *compiled_here, *json.loads((HERE / "held.json").read_text())["already_there"]}
faults = [
    f"lock: {name} is {installed.get(name, 'not installed')}, but the lock says {version}."
    for name, version in locked.items()
    if installed.get(name) != version and name not in compiled_here
]
faults += [f"lock: {name} {installed[name]} is not in the lock." for name in sorted(installed.keys() - known)]
if faults:
    sys.exit(
        "\n".join([*faults, "lock: `run` steps may not change Python packages. Use `pip` or `sources`."])
    )
print(f"lock: all {len(locked)} packages are as locked")
