"""A stand-in for Hugging Face on loopback, with as much of its API as a download uses."""

import hashlib
import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from support.serving import running

COMMIT = "1" * 40
_REPOSITORY = r"([^/]+/[^/]+)"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        self.server.asked.append(path)
        if self.server.fault and self.server.fault(self):
            return
        is_foreign = re.search(rf"/revision/(?!{COMMIT})[0-9a-f]{{40}}$", path)
        found = None if is_foreign else self.look_up(path, self.server.repositories)
        body = found if isinstance(found, bytes) else json.dumps({} if found is None else found).encode()
        self.send_response(404 if found is None else 200)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", f'"{oid(body)}"')
        self.send_header("Content-Length", str(len(body)))
        if found is None:
            self.send_header("X-Error-Code", "RevisionNotFound" if is_foreign else "EntryNotFound")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def look_up(self, path, repositories):
        if path.startswith("/api/organizations/"):
            return {"trustedKernelPublisher": True}
        if match := re.fullmatch(rf"(?:/kernels)?/{_REPOSITORY}/resolve/[^/]+/(.+)", path):
            return repositories[match[1]].get(match[2])
        if not (match := re.fullmatch(rf"/api/\w+/{_REPOSITORY}(.*)", path)):
            return None
        name, rest = match.groups()
        files = repositories[name]
        if rest == "/refs":
            branch = {"name": "v1", "ref": "refs/heads/v1", "targetCommit": COMMIT}
            return {"branches": [branch], "tags": [], "converts": []}
        if rest.startswith("/tree/"):
            folders = {str(PurePosixPath(each).parent) for each in files} - {"."}
            return [
                *({"type": "directory", "path": each, "oid": COMMIT} for each in folders),
                *map(listed, files, files.values()),
            ]
        return {"id": name, "sha": COMMIT, "siblings": [{"rfilename": each} for each in files]}


def listed(path, content):
    size = content if isinstance(content, int) else len(content)
    return {
        "type": "file",
        "path": path,
        "size": size,
        "oid": COMMIT if isinstance(content, int) else oid(content),
    }


def refusing(status, code=None):
    """A `fault` that answers every request with an error."""

    def refuse(request):
        request.send_response(status)
        request.send_header("Content-Length", "0")
        if code:
            request.send_header("X-Error-Code", code)
        request.end_headers()
        return True

    return refuse


def oid(content):
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


@contextmanager
def hub(repositories, *, fault=None, asked=None):
    """Serves {"owner/name": {path: content}}, and yields the value for HF_ENDPOINT.

    Content that is a number is only listed, with that size. `fault` sees each request first, and returns true
    if it has dealt with it. `asked` collects the paths.
    """
    server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
    server.repositories = repositories
    server.fault = fault
    server.asked = [] if asked is None else asked
    with running(server):
        yield f"http://127.0.0.1:{server.server_port}"
