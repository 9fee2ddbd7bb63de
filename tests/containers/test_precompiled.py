"""Real builds of a small C project over its own release, which a loopback index serves."""

import shutil

import pytest

from support.containers import inside
from support.native import library

KERNEL = "int answer(void) { return 1; }\n"
SOURCE = {
    "pyproject.toml": "[build-system]\nrequires = ['setuptools']\n",
    "setup.py": (
        "from setuptools import Extension, setup\n"
        "setup(name='{name}', version='1.0', packages=['app'],"
        "ext_modules=[Extension('app._C', ['kernel.c'])])\n"
    ),
    "kernel.c": KERNEL,
    "app/__init__.py": "GREETING = 'released'\n",
}
DESCRIBE = """
import app, ctypes, pathlib
(path,) = pathlib.Path(app.__file__).parent.glob('_C*.so')
loaded = ctypes.CDLL(path)
print(app.GREETING, loaded.answer() if hasattr(loaded, 'answer') else 'precompiled')
"""
PYTHON_EDIT = "sed -i s/released/edited/ app/__init__.py"


@pytest.fixture
def build(tidy, indexes, tool, name):
    """Build with some keys of the source changed. Return what the image holds, and what the user saw."""
    package = name.replace("-", "_")
    indexes.sdist("simple", package, "1.0", {**SOURCE, "setup.py": SOURCE["setup.py"].format(name=name)})
    # The release's library differs from a compiled one, so that the image shows which it has.
    indexes.wheel(
        "simple", package, "1.0", {"app/__init__.py": SOURCE["app/__init__.py"], "app/_C.so": library()}
    )
    tidy.env["PIP_INDEX_URL"] = f"{indexes.url}/simple"

    def run(*words, **changes):
        source = {"sdist": f"{name}==1.0", "precompiled": f"{name}==1.0", **changes}
        source["before_compile"] = ["sed -i 's/return /return 10 * /' kernel.c"]
        tidy.recipe(name, {"base": "debootstrap:trixie", "sources": {name: source}})
        result = tidy.run("build", "--recipe", name, "--host-network", *words)
        return inside(tool, f"ovenproof/{name}", "python3", "-c", DESCRIBE).strip(), result.stderr

    return run


def test_a_python_edit_compiles_nothing_and_a_native_one_says_why_it_does(build, name):
    found, shown = build(run=[PYTHON_EDIT])
    assert found == "edited precompiled"
    assert "Take the compiled libraries of" in shown
    assert f"Compile {name}" not in shown

    found, shown = build(run=[PYTHON_EDIT, "sed -i s/1/2/ kernel.c"])
    assert found == "edited 20"
    assert (
        f"{name} must be compiled, because it differs from {name.replace('-', '_')} 1.0 in kernel.c" in shown
    )


@pytest.mark.slow
def test_one_setting_forces_the_compile(build, name):
    assert build("--set", f"sources.{name}.precompiled=null")[0] == "released 10"


@pytest.mark.slow
def test_a_lock_pins_and_keeps_the_release(build, tidy, indexes, name):
    build()
    tidy.run("lock", "--recipe", name, "--host-network", "--keep", "kept")
    kept = {path.name for path in (tidy.root / "kept").glob("test_*")}
    assert {each.partition("-")[2] for each in kept} == {"1.0.tar.gz", "1.0-py3-none-any.whl"}
    shutil.rmtree(indexes.root / "simple" / name)
    assert build()[0] == "released precompiled"

    (wheel,) = (tidy.root / "kept").glob("test_*.whl")
    wheel.write_bytes(b"another file")
    assert f"{wheel.name}: FAILED" in tidy.error("build", "--recipe", name, "--host-network", "--no-cache")
