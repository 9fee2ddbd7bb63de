#!/bin/sh
# uv, aimed at the image's own python3. A container needs no virtual environment, and bases differ in having one.
UV_PYTHON=$(command -v python3)
export UV_PYTHON UV_PYTHON_DOWNLOADS=never UV_BREAK_SYSTEM_PACKAGES=1
export UV_CACHE_DIR=/var/cache/uv UV_TOOL_DIR=/var/cache/uv/tools UV_LINK_MODE=copy
export UV_HTTP_TIMEOUT="${UV_HTTP_TIMEOUT:-300}"
exec /tools/lib/bin/uv "$@"
