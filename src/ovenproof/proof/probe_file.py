"""The probe as one file, which can be piped into any image's Python."""

from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# Each comes after those that it imports.
MODULES = (
    *(f"models.{name}" for name in ("naming", "formats", "wholeness")),
    *(f"proof.probe.{name}" for name in ("inquiry", "client", "questions", "canary", "examination")),
    *(f"proof.probe.{name}" for name in ("facts", "main")),
)
_HEAD = """\
# The probe of ovenproof. It starts a server, asks it questions, and prints a verdict as JSON.
import sys
import types


def load(name, source):
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, name, "exec"), module.__dict__)

"""


@cache
def source() -> str:
    parts = [_HEAD]
    for name in MODULES:
        text = (_PACKAGE / f"{name.replace('.', '/')}.py").read_text(encoding="utf-8")
        parts.append(f"load('ovenproof.{name}', r'''{text}''')\n")
    parts.append(f"sys.exit(sys.modules['ovenproof.{MODULES[-1]}'].main(sys.argv[1:]))\n")
    return "\n".join(parts)
