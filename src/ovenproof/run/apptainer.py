"""A launch as a shell script for Apptainer or Singularity. A cluster has no Python of ours."""

import shlex
from collections.abc import Sequence
from pathlib import Path

import jinja2

from ovenproof.run.launch import API_KEY, CACHE, MODEL, Launch

TEMPLATES = Path(__file__).with_name("templates")
FORWARD_COMPATIBILITY = "VLLM_ENABLE_CUDA_COMPATIBILITY"


def script(launch: Launch, sif: Path, command: Sequence[str], *, isolated: bool, owned: bool = False) -> str:
    """An `owned` script ends with the process that started it."""
    values = {"sif": sif, "command": command, "isolated": isolated, "owned": owned}
    return render(TEMPLATES / "launch.sh.j2", launch, **values)


def render(template: Path, launch: Launch, **values: object) -> str:
    """Render launch.sh.j2, or a template that extends it."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, TEMPLATES]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="{##",  # "{#" is bash, as in ${#array[@]}.
    )
    environment.filters.update(quote=_quote, words=lambda words: " ".join(map(_quote, words)))
    version = launch.accelerator.version if launch.env.get(FORWARD_COMPATIBILITY) != "1" else None
    return environment.get_template(template.name).render(
        launch=launch,
        cuda_major=version and version.split(".")[0],
        MODEL=MODEL,
        CACHE=CACHE,
        API_KEY=API_KEY,
        **values,
    )


def _quote(value: object) -> str:
    """A carriage return is spelled out, because sbatch refuses a script with DOS line ends."""
    return shlex.quote(str(value)).replace("\r", "'$'\\r''")
