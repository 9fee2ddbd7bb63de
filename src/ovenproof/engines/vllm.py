"""vLLM's OpenAI-compatible server."""

import math
import re
from collections.abc import Mapping

from packaging.version import Version

from ovenproof.engines.description import Arguments, CanarySupport, Server, words

PARALLEL_FLAGS = (
    "tensor-parallel-size",
    "pipeline-parallel-size",
    "data-parallel-size",
    "prefill-context-parallel-size",
)

FIRST_WITH_NNODES = Version("0.11.1")
_BY_ITSELF = """\
[ "$RANK" = 0 ] || set -- "$@" --headless
exec "$@" --distributed-executor-backend mp --nnodes "$NODES" --node-rank "$RANK" \\
    --master-addr "$HEAD" --master-port "$MEET"
"""
_THROUGH_RAY = """\
export RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES=1 RAY_USAGE_STATS_ENABLED=0
[ "$RANK" = 0 ] || exec ray start --block --address "$HEAD:$MEET" --node-ip-address "$VLLM_HOST_IP"
ray start --block --head --port "$MEET" --node-ip-address "$HEAD" --include-dashboard false &
until ray status --address "$HEAD:$MEET" >/dev/null 2>&1; do kill -0 $! || exit 1; sleep 1; done
RAY_ADDRESS="$HEAD:$MEET" exec "$@" --distributed-executor-backend ray
"""


def _across_nodes(version: str | None) -> str:
    through_ray = version is not None and Version(version) < FIRST_WITH_NNODES
    return 'export VLLM_HOST_IP="$ADDRESS"\n' + (_THROUGH_RAY if through_ray else _BY_ITSELF)


def _gpus_needed(arguments: Arguments) -> int:
    sizes = (words({flag: arguments.get(flag, 1)})[-1] for flag in PARALLEL_FLAGS)
    return math.prod(int(size) for size in sizes if size.isdecimal())


def _named_backend(arguments: Arguments, env: Mapping[str, str]) -> str | None:
    """Whichever way the recipe names it, also one that this release would ignore."""
    in_config = re.search(r"\bbackend\W+(\w+)", str(arguments.get("attention-config")))  # A mapping, or JSON.
    choices = (
        arguments.get("attention-backend"),
        arguments.get("attention-config.backend"),
        in_config and in_config[1],
        env.get("VLLM_ATTENTION_BACKEND"),
    )
    backend = next((str(choice) for choice in choices if choice), "auto")
    return None if backend.lower() == "auto" else backend


_CANARY = CanarySupport(
    model_flags=(
        *("served-model-name", "tokenizer", "hf-", "rope-", "config-format", "load-format", "model-loader"),
        *("chat-template", "reasoning", "tool-", "enable-auto-tool-choice"),
        *("generation-config", "override-generation-config", "logprobs-mode", "max-logprobs"),
        *("enable-lora", "lora-", "spec", "limit-mm", "mm-", "runner", "convert", "task"),
        *("quantization", "kv-cache-dtype", "calculate-kv-scales"),
    ),
    expert_flags=("enable-expert-parallel", "enable-eplb", "eplb-", "expert-", "all2all-", "moe-"),
    # Left alone, vLLM would cut a whole GPU into millions of the canary's tiny blocks.
    arguments={"max-model-len": 512, "num-gpu-blocks-override": 2048},
    env={"VLLM_LOGGING_LEVEL": "INFO"},
    gives_logprobs=True,
    named_backend=_named_backend,
    logged_names={"ROCM_AITER_FA": "FLASH_ATTN"},
    backend_lines={
        "attention": (
            r" attention +\| +\d+ \| (\w+)",
            r"(?:cuda|rocm|cpu)\.py:\d+\] Using ([\w. ]+?) backend(?! \S+ for vit)",
        ),
        "moe": (r" moe +\| +\d+ \| (\w+)",),
    },
)

VLLM = Server(
    distribution="vllm",
    command=("vllm", "serve"),
    health_route="/health",
    at_revision=lambda model, revision: [model, "--revision", revision],
    api_key_variable="VLLM_API_KEY",
    model_name_flag="served-model-name",
    start_timeout_variable="VLLM_ENGINE_READY_TIMEOUT_S",
    env={"VLLM_NO_USAGE_STATS": "1"},
    caches={"VLLM_CACHE_ROOT": "vllm", "FLASHINFER_WORKSPACE_BASE": "flashinfer"},
    one_node_env={"VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"},
    kernel_libraries=("vllm/_C[._]*so", "vllm/_moe_C[._]*so"),
    other_libraries=("vllm/*.so", "vllm/vllm_flash_attn/*.so"),
    library_modules=("vllm.vllm_flash_attn",),
    canary=_CANARY,
    load_client=("vllm", "bench", "serve"),
    gpus_needed=_gpus_needed,
    across_nodes=_across_nodes,
)
