"""What `check` knows about vLLM."""

from ovenproof.advice.check.advisor import Advisor
from ovenproof.advice.vllm import (
    backends,
    combinations,
    flags,
    memory,
    parallelism,
    traps,
    variables,
    versions,
)
from ovenproof.advice.vllm.case import VllmCase

ADVISOR = Advisor(
    VllmCase,
    build=(traps.kernels_package, traps.compiler),
    launch=(
        versions.in_table,
        flags.flags,
        variables.variables,
        backends.name,
        backends.installed,
        combinations.combinations,
        parallelism.shape,
        memory.context,
        traps.compiler,
        traps.vocabulary,
        traps.adapter_ranks,
    ),
    fit=(traps.quantization, parallelism.gpu_count),
    suits=(traps.quantization, combinations.combinations),
    memory=(memory.fit,),
)
