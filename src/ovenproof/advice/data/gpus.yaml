# The cards that `check --gpu` and a site's `gpu` can name. A nominal size is a little above what the driver reports.
# `also` has further names; advice/check/cards.py says which words of a name do not count.
# `machine` is given for a card that comes with its own CPU. When `check` suggests a card, it takes the first that does.
v100-32gb: {kind: cuda, arch: "7.0", memory_mib: 32768, also: [v100, v100s-32gb], source: nominal size}
t4: {kind: cuda, arch: "7.5", memory_mib: 15360, source: nvidia-smi}
a100-40gb: {kind: cuda, arch: "8.0", memory_mib: 40960, source: nominal size}
a100-80gb: {kind: cuda, arch: "8.0", memory_mib: 81920, also: [a100], source: nvidia-smi}
l4: {kind: cuda, arch: "8.9", memory_mib: 23034, source: "https://github.com/speaches-ai/speaches/pull/438"}
l40s: {kind: cuda, arch: "8.9", memory_mib: 46068, source: "https://github.com/akash-network/provider-configs/pull/99"}
rtx4090: {kind: cuda, arch: "8.9", memory_mib: 24564, consumer: true, source: "https://github.com/RLinf/RLinf/issues/255"}
h100-64gb: {kind: cuda, arch: "9.0", memory_mib: 65536, source: nominal size of MareNostrum 5's cards}
h100-80gb: {kind: cuda, arch: "9.0", memory_mib: 81559, also: [h100], source: nvidia-smi}
h200: {kind: cuda, arch: "9.0", memory_mib: 143771, also: [h200-nvl, h200-141gb], source: nvidia-smi}
b200: {kind: cuda, arch: "10.0", memory_mib: 183359, source: "https://github.com/NVIDIA/TensorRT-LLM/issues/10278"}
mi300x: {kind: rocm, arch: gfx942, memory_mib: 196608, source: "https://docs.vultr.com/inference-cookbook/rocm/getting-started/hardware-requirements"}
mi325x: {kind: rocm, arch: gfx942, memory_mib: 262144, source: &amd "https://rocm.docs.amd.com/en/7.13.0-preview/reference/gpu-specs.html"}
mi350x: {kind: rocm, arch: gfx950, memory_mib: 294912, source: *amd}
mi355x: {kind: rocm, arch: gfx950, memory_mib: 294912, source: *amd}

# More of NVIDIA's cards for servers.
v100-16gb: {kind: cuda, arch: "7.0", memory_mib: 16384, source: nominal size}
a30: {kind: cuda, arch: "8.0", memory_mib: 24576, source: nominal size}
a800-80gb: {kind: cuda, arch: "8.0", memory_mib: 81920, also: [a800], source: nominal size}
a10: {kind: cuda, arch: "8.6", memory_mib: 23028, source: &quoted "nvidia-smi, as quoted in public repositories"}
a10g: {kind: cuda, arch: "8.6", memory_mib: 23028, source: taken to be that of the A10}
a40: {kind: cuda, arch: "8.6", memory_mib: 46068, source: *quoted}
l20: {kind: cuda, arch: "8.9", memory_mib: 46068, source: *quoted}
l40: {kind: cuda, arch: "8.9", memory_mib: 46068, source: *quoted}
h100-94gb: {kind: cuda, arch: "9.0", memory_mib: 95830, also: [h100-nvl], source: *quoted}
h800: {kind: cuda, arch: "9.0", memory_mib: 81920, source: nominal size}
h20: {kind: cuda, arch: "9.0", memory_mib: 97871, also: [h20-96gb], source: *quoted}
h20-3e: {kind: cuda, arch: "9.0", memory_mib: 143771, also: [h20-141gb], source: *quoted}
b300: {kind: cuda, arch: "10.3", memory_mib: 275040, source: *quoted}

# With a Grace CPU. The 120GB and 480GB in a GH200's name are the CPU's memory.
gh200-96gb: {kind: cuda, arch: "9.0", memory_mib: 97871, machine: aarch64, also: [gh200, gh200-120gb, gh200-480gb], source: *quoted}
gh200-144gb: {kind: cuda, arch: "9.0", memory_mib: 146831, machine: aarch64, also: [gh200-144g], source: *quoted}
gb200: {kind: cuda, arch: "10.0", memory_mib: 189471, machine: aarch64, source: *quoted}
gb300: {kind: cuda, arch: "10.3", memory_mib: 284208, machine: aarch64, source: *quoted}
# It shares these 121.69 GiB with its CPU.
gb10: {kind: cuda, arch: "12.1", memory_mib: 124610, machine: aarch64, also: [dgx-spark], source: "https://github.com/MiaAI-Lab/GLM-5.3-Flash-EXL3-2x-DGX-Sparks/issues/47"}

# For workstations and desktops.
rtx-a5000: {kind: cuda, arch: "8.6", memory_mib: 24576, also: [a5000], source: nominal size}
rtx-a6000: {kind: cuda, arch: "8.6", memory_mib: 49140, also: [a6000], source: *quoted}
rtx-6000-ada: {kind: cuda, arch: "8.9", memory_mib: 49140, source: *quoted}
rtx-pro-6000: {kind: cuda, arch: "12.0", memory_mib: 97887, source: *quoted}
rtx3090: {kind: cuda, arch: "8.6", memory_mib: 24576, consumer: true, also: [rtx3090-ti], source: nominal size}
rtx4080: {kind: cuda, arch: "8.9", memory_mib: 16384, consumer: true, also: [rtx4080-super], source: nominal size}
rtx5080: {kind: cuda, arch: "12.0", memory_mib: 16384, consumer: true, source: nominal size}
rtx5090: {kind: cuda, arch: "12.0", memory_mib: 32607, consumer: true, source: *quoted}

# More of AMD's. An MI250 or MI250X shows as two GPUs, and its row is one of them.
mi210: {kind: rocm, arch: gfx90a, memory_mib: 65536, source: nominal size}
mi250x: {kind: rocm, arch: gfx90a, memory_mib: 65536, also: [mi250, mi250x-mi250], source: nominal size}
mi300a: {kind: rocm, arch: gfx942, memory_mib: 131072, source: "nominal size, which it shares with its CPU"}
