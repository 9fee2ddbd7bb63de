"""Compiles vLLM's Triton attention kernel with no GPU, as the server would at its first request.

Usage: python3 -m native.triton_attention ARCH...
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
import traceback
from importlib import import_module
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from . import kernels, stub_driver

SERVER_MODULES = ("vllm.v1.worker.gpu_worker", "vllm.v1.attention.backends.triton_attn")
KERNEL_MODULE = "attention.ops.triton_unified_attention"
# The shapes of a gpt-oss layer.
HEADS, KV_HEADS, HEAD_SIZE, WINDOW = 64, 8, 64, 128
TOKENS = BLOCK_SIZE = 16


def pretend_to_have(capability: int) -> None:
    """Make vLLM and Triton take this machine for one with such a GPU."""
    torch = import_module("torch")
    torch.cuda.get_device_capability = lambda *_: divmod(capability, 10)
    torch.cuda.get_device_name = lambda *_: f"sm_{capability}"

    target = import_module("triton.backends.compiler").GPUTarget("cuda", capability, 32)
    driver = SimpleNamespace(
        get_current_target=lambda: target,
        get_current_device=lambda: capability,  # Triton keeps its compiled kernels by device.
        get_current_stream=lambda _: None,
    )
    import_module("triton.runtime").driver.set_active(driver)
    import_module("triton.backends").backends["nvidia"].driver.is_active = lambda: True

    platforms = import_module("vllm.platforms")
    platforms.builtin_platform_plugins = {"cuda": lambda: "vllm.platforms.cuda.NonNvmlCudaPlatform"}  # type: ignore[attr-defined]


def kernel_module() -> Any:
    try:
        return import_module(f"vllm.v1.{KERNEL_MODULE}")
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("vllm.v1.attention.ops"):
            raise
        return import_module(f"vllm.{KERNEL_MODULE}")  # Where older releases keep it.


def attend() -> None:
    """Call the kernel through vLLM's own wrapper, which chooses its tiles."""
    torch = import_module("torch")
    queries = torch.zeros(TOKENS, HEADS, HEAD_SIZE, dtype=torch.bfloat16)
    cache = torch.zeros(1, BLOCK_SIZE, KV_HEADS, HEAD_SIZE, dtype=torch.bfloat16)
    kernel_module().unified_attention(
        q=queries,
        k=cache,
        v=cache,
        out=torch.empty_like(queries),
        cu_seqlens_q=torch.tensor([0, TOKENS], dtype=torch.int32),
        max_seqlen_q=TOKENS,
        seqused_k=torch.tensor([TOKENS], dtype=torch.int32),
        max_seqlen_k=TOKENS,
        softmax_scale=HEAD_SIZE**-0.5,
        causal=True,
        window_size=(WINDOW - 1, 0),
        block_table=torch.zeros(1, 1, dtype=torch.int32),
        softcap=0,
        q_descale=None,
        k_descale=None,
        v_descale=None,
        sinks=torch.zeros(HEADS, dtype=torch.bfloat16),
    )


def compiled_kernels() -> list[Any]:
    """Return what `attend` compiles. Nothing is launched."""
    function_class = import_module("triton.runtime.jit").JITFunction
    run = function_class.run
    compiled = []

    def compile_only(function: Any, *arguments: Any, **options: Any) -> None:
        compiled.append(run(function, *arguments, **{**options, "warmup": True}))

    with patch.object(function_class, "run", compile_only):
        attend()
    return compiled


def verify(arch: str) -> None:
    capability = int(re.sub(r"\D", "", arch))
    pretend_to_have(capability)
    for module in SERVER_MODULES:
        import_module(module)
    compiled = compiled_kernels()
    if not compiled:
        raise RuntimeError("vLLM launched no Triton kernel")
    for kernel in compiled:
        size = len(kernel.asm["cubin"])
        print(f"verify: Triton compiled {kernel.name} for sm_{kernel.metadata.target.arch}: {size} bytes")


def main(*archs: str) -> None:
    stub_driver.load_for(kernels.read(kernels.files(["vllm/*.so"])).values())
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home  # So that no cache stays in the image.
        for arch in archs:
            try:
                verify(arch)
            except Exception as error:
                traceback.print_exc()
                sys.exit(
                    f"verify: vLLM's Triton attention does not load or compile for {arch}: "
                    f"{type(error).__name__}: {error}\n"
                    "Choose a torch and a Triton that fit this vLLM, or mend the patch that broke it."
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
