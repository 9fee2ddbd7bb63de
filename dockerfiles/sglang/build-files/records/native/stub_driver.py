"""Stands in for NVIDIA's driver, so that libraries which link to it load on a machine with no GPU."""

from __future__ import annotations

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from .library import Library

DRIVER = "libcuda.so.1"
CUDA_ERROR_STUB_LIBRARY = 34
# torch and Triton look these up as they ask whether there is a GPU.
ASKED_FOR = ("cuInit", "cuDeviceGetCount", "cuDriverGetVersion")


def load_for(libraries: Iterable[Library]) -> None:
    """Load a driver whose functions all fail. Its file is gone on return, so no server can ever find it."""
    users = [library for library in libraries if DRIVER in library.needed_libraries()]
    if not users:
        return
    symbols = {symbol for library in users for symbol in library.imported_symbols()}
    functions = {*ASKED_FOR, *(symbol for symbol in symbols if re.match("cu[A-Z]", symbol))}
    code = "".join(
        f"int {name}(void) {{ return {CUDA_ERROR_STUB_LIBRARY}; }}\n" for name in sorted(functions)
    )
    with tempfile.TemporaryDirectory() as folder:
        stub = str(Path(folder, DRIVER))
        options = ["-x", "c", "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{DRIVER}"]
        subprocess.run([_compiler(), *options, "-o", stub, "-"], input=code, text=True, check=True)
        # The loader takes a library that is loaded already for any later one of its name.
        ctypes.CDLL(stub, ctypes.RTLD_GLOBAL)


def _compiler() -> str:
    """Find the compiler as Triton does."""
    for name in (os.environ.get("CC", "cc"), "gcc", "clang"):
        if path := shutil.which(name):
            return path
    sys.exit("verify: there is no C compiler, which Triton needs as the server starts. Add gcc to `apt`.")
