"""A stand-in for the Hugging Face hub: `python hub.py FOLDER PORT TOKEN` serves FOLDER as the repository test/models.

Like the real one, it describes a file in a redirect to its bytes. The first download of each file is cut off halfway.
As a program, it stalls there until GET /cut. It needs only the standard library, since a pod runs its text.
"""

import hashlib
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

REPO, COMMIT = "test/models", "c0" * 20


class Hub(ThreadingHTTPServer):
    def __init__(self, address: tuple[str, int], folder: Path, token: str = "", stall: float = 0) -> None:
        super().__init__(address, Handler)
        self.folder, self.token, self.stall = folder, token, stall
        self.cut = threading.Event()
        self.downloads: list[tuple[str, int]] = []
        """Each file that was asked for, and from which byte."""


@cache
def digest(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Handler(BaseHTTPRequestHandler):
    server: Hub

    def do_GET(self) -> None:
        if self.path.startswith("/bytes/"):
            self.send_bytes(unquote(self.path.removeprefix("/bytes/")))
        elif self.path == "/cut":
            self.server.cut.set()
            self.reply(204, {})
        else:
            self.do_HEAD()

    def do_HEAD(self) -> None:
        repo, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        path = self.server.folder / unquote(name)
        if repo != REPO:
            self.reply(401, {"X-Error-Code": "RepoNotFound"})
        elif self.server.token and self.headers["Authorization"] != f"Bearer {self.server.token}":
            self.reply(401, {"X-Error-Code": "GatedRepo"})
        elif revision not in ("main", COMMIT):
            self.reply(404, {"X-Error-Code": "RevisionNotFound"})
        elif not path.is_file():
            self.reply(404, {"X-Error-Code": "EntryNotFound"})
        else:
            facts = {
                "X-Linked-ETag": f'"{digest(path, path.stat().st_mtime_ns)}"',
                "X-Linked-Size": path.stat().st_size,
            }
            self.reply(302, facts | {"X-Repo-Commit": COMMIT, "Location": f"/bytes/{name}"})

    def send_bytes(self, name: str) -> None:
        path, start = self.server.folder / name, int(self.headers.get("Range", "bytes=0-")[6:-1])
        size, cut = path.stat().st_size, name not in dict(self.server.downloads)
        self.server.downloads.append((name, start))
        print(name, start, flush=True)
        self.reply(206, {"Content-Length": size - start, "Content-Range": f"bytes {start}-{size - 1}/{size}"})
        with path.open("rb") as file:
            self.connection.sendfile(file, start, size // 2 if cut else None)
        self.server.cut.wait(self.server.stall if cut else 0)

    def reply(self, status: int, headers: dict[str, object]) -> None:
        self.send_response_only(status)
        for name, value in ({"Content-Length": 0} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()


if __name__ == "__main__":
    Hub(("0.0.0.0", int(sys.argv[2])), Path(sys.argv[1]), sys.argv[3], stall=120).serve_forever()
