"""Real shared libraries whose tables of GPU code are made up, to provoke faults. They hold no kernels."""

import struct
import tempfile
from pathlib import Path

from ovenproof.render.in_image.native.library import FATBIN_MAGIC, MACHINE_CODE, PTX
from support.programs import need, output


def fat_binary(*codes):
    """One source file's GPU code, from words such as sm_80 and compute_80."""
    entries = b""
    for code in codes:
        form, _, capability = code.partition("_")
        kind = MACHINE_CODE if form == "sm" else PTX
        entries += struct.pack("<H2xIQ12xI32x", kind, 64, 8, int(capability)) + bytes(8)
    return struct.pack("<IHHQ", FATBIN_MAGIC, 1, 16, len(entries)) + entries


def c_source(units=(), calls=()):
    table = ", ".join(map(str, b"".join(fat_binary(*unit.split()) + bytes(8) for unit in units)))
    lines = [f'const char code[] __attribute__((section(".nv_fatbin"))) = {{{table}}};'] if units else []
    lines += [f"void {name}(void);" for name in calls]
    return "\n".join([*lines, "void kernel(void) {", *(f"{name}();" for name in calls), "}", ""])


def library(units=(), calls=(), needs=()):
    """A library that calls these functions and links to these libraries. A unit is as "sm_80 compute_80"."""
    compiler = [need("gcc"), "-shared", "-fPIC", "-nostdlib", "-Wl,--no-as-needed"]
    with tempfile.TemporaryDirectory() as folder:
        for name in needs:
            output(*compiler, f"-Wl,-soname,{name}", "-o", name, "-xc", "-", input="", cwd=folder)
        output(*compiler, "-o", "made", *needs, "-xc", "-", input=c_source(units, calls), cwd=folder)
        return Path(folder, "made").read_bytes()
