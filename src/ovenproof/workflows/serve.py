"""Serving a recipe's model until the server ends or is stopped."""

import errno
import ipaddress
import socket
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ovenproof.advice.explain import explanation
from ovenproof.engines import server_of
from ovenproof.engines.description import Server
from ovenproof.image.builder import BuildOptions
from ovenproof.models import download, model, weights
from ovenproof.recipe.validate import is_folder
from ovenproof.run.launch import API_KEY, api_key, endpoint, launch
from ovenproof.system import process
from ovenproof.system.errors import OvenproofError
from ovenproof.system.output import say
from ovenproof.workflows import runtimes
from ovenproof.workflows.request import Request


def printed_command(
    request: Request, reference: str | None, runtime: str | None, host: str, port: int, extra: Sequence[str]
) -> str:
    named, host = request.recipe_on_this_host(reference), _address(host, port, extra)
    _mind_exposure(server_of(named.recipe), host, port)
    source, folder = model.required(named.recipe.serve), model.local_folder(named.recipe.serve)
    replace(request, force=True).check(named, on_this_host=False)
    if is_folder(source):
        folder = Path(source)
    elif folder and weights.faults(folder):
        folder = None
    return runtimes.printed_command(request.project, runtime, launch(named, folder, extra), host, port)


def serve(
    request: Request,
    reference: str | None,
    runtime_name: str | None,
    host: str,
    port: int,
    extra: Sequence[str],
    options: BuildOptions,
) -> None:
    named, host = request.recipe_on_this_host(reference), _address(host, port, extra)
    _mind_exposure(server_of(named.recipe), host, port)
    request.check(named, on_this_host=True)
    with runtimes.opened(request.project, runtime_name) as runtime:
        _require_free(host, port)
        planned = launch(named, download.obtain(named.recipe.serve), extra)
        artifact = runtime.ensure(named, options)
        say(f"Serving {planned.model_name} at http://{endpoint(host, port)}/v1; Ctrl-C stops it")
        path = request.project.outputs(named.name).serve_log
        with runtime.serving(artifact, planned, host, port) as invocation:
            status = process.logged(invocation.command, path, invocation.redact, say, env=invocation.secrets)
    if status:
        raise OvenproofError(f"The server exited with status {status}.", explanation(path))


def _mind_exposure(server: Server, host: str, port: int) -> None:
    if api_key(server) and not server.api_key_variable:
        raise OvenproofError(
            f"{API_KEY} is set, but {server.distribution} has no authentication and would let anyone in.",
            f"Unset {API_KEY}, and keep the server on loopback or behind a proxy that asks for a key.",
        )
    if not api_key(server) and not ipaddress.ip_address(host).is_loopback:
        remedy = (
            f"Set {API_KEY}." if server.api_key_variable else f"{server.distribution} has no authentication."
        )
        say(f"warning: anyone who can reach {endpoint(host, port)} can use this server. {remedy}")


def _address(host: str, port: int, extra: Sequence[str]) -> str:
    """Container tools publish on addresses, not on names."""
    for flag in {word.partition("=")[0] for word in extra} & {"--host", "--port"}:
        raise OvenproofError(f"{flag} after `--` would have no effect.", "Give it before `--`.")
    if not 0 < port < 65536:
        raise OvenproofError(f"{port} is not a port.", "Give --port a number from 1 to 65535.")
    try:
        return str(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        pass
    try:
        return socket.gethostbyname(host)
    except (OSError, UnicodeError):
        raise OvenproofError(
            f"'{host}' is no host's name.", "Give --host an address, such as 0.0.0.0."
        ) from None


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise OvenproofError(
                f"Port {port} is in use on {host}.", "Stop what uses it, or give another --port."
            ) from None
        if error.errno == errno.EADDRNOTAVAIL:
            raise OvenproofError(f"{host} is not an address of this machine.", "Correct --host.") from None
