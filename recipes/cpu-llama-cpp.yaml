# yaml-language-server: $schema=schema.json
description: llama.cpp for x86 CPUs, serving one GGUF file; needs no GPU and no registry
base: debootstrap:trixie
engine:
  name: command
  command: [llama-server, --model, "{model}", --alias, "{name}", --host, "{host}", --port, "{port}"]
  health: /health
  key_variable: LLAMA_API_KEY
# Debian's stable release has no llama.cpp, so it comes from conda-forge, through conda's own Python library.
pip: [py-rattler==0.30.0]
prepend: {PATH: /opt/llama.cpp/bin}
run:
  - |
    export RATTLER_CACHE_DIR=/tmp/rattler
    python3 - <<'END'
    import asyncio, os, rattler

    async def install():
        host = rattler.VirtualPackage.detect()
        packages = await rattler.solve(["conda-forge"], ["llama.cpp ==9222 cpu*"], virtual_packages=host)
        await rattler.install(packages, "/opt/llama.cpp", show_progress=False)

    asyncio.run(install())
    os._exit(0)  # Its threads may crash Python while that shuts down.
    END
    rm -rf /tmp/rattler /root/.cache/rattler
verify:
  run: [llama-server --version]
serve:
  model: HuggingFaceTB/SmolLM2-360M-Instruct-GGUF/smollm2-360m-instruct-q8_0.gguf
  args:
    ctx-size: 4096
