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
