"""What `check` knows about vLLM."""

from ovenproof.advice.check.advisor import Advisor
from ovenproof.advice.vllm import (
    architecture,
    backends,
    combinations,
    flags,
    memory,
    parallelism,
    parser,
    ptx,
    traps,
    values,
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
        flags.ranges,
        values.named,
        values.pairs,
        architecture.architecture,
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
    fit=(traps.quantization, ptx.kernels, parallelism.gpu_count),
    suits=(traps.quantization, combinations.combinations, architecture.architecture),
    memory=(memory.fit,),
    image_parser=parser.IN_IMAGE,
)
