"""A git server for tests that wants credentials: git http-backend behind TLS, and sshd.

  python git_server.py serve FOLDER HOST     listen on every address, as the host of that name
  python git_server.py call FOLDER           run one method of `Shelf`, read as JSON, and print its result

It needs only the standard library, since a pod runs its text.
"""

import base64
import getpass
import json
import os
import secrets
import shutil
import socket
import ssl
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_CONFIG_GLOBAL": os.devnull} | {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Someone"), ("EMAIL", "someone@example.com"))
}
HOOKS = {
    "reference-transaction": 'if [ "$1" = committed ]; then cat >>history; fi',
    "pre-receive": 'while read -r _ _ ref; do if [ -f "reject/$ref" ]; then cat "reject/$ref"; exit 1; fi; done',
}


def run(*command: str | Path, stdin: str = "", **env: str) -> str:
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, env=ENVIRONMENT | env)
    if done.returncode:
        raise RuntimeError(f"{command} failed: {done.stderr}")
    return done.stdout


class Shelf:
    """The server's repositories, as its administrator reaches them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def access(self) -> Any:
        return json.loads((self.folder / "access.json").read_text())

    def git(self, name: str, *arguments: str) -> str:
        return run("git", "-C", self.folder / name, *arguments)

    def create(self, name: str) -> None:
        run("git", "init", "--quiet", "--bare", "--template=", "--initial-branch=main", self.folder / name)
        (self.folder / name / "hooks").mkdir()
        for hook, script in HOOKS.items():
            path = self.folder / name / "hooks" / hook
            path.write_text(f"#!/bin/sh\n{script}\n")
            path.chmod(0o755)

    def head(self, name: str, branch: str) -> str | None:
        rows = self.git(name, "for-each-ref", "--format=%(refname) %(objectname)").splitlines()
        return dict(row.split() for row in rows).get(f"refs/heads/{branch}")

    def commit(self, name: str, branch: str, files: dict[str, str | None], start: str) -> str:
        old = self.head(name, branch)
        parent = old or self.head(name, start)
        with tempfile.TemporaryDirectory() as scratch:

            def git(*arguments: str, stdin: str = "") -> str:
                index = f"{scratch}/index"
                return run("git", "-C", self.folder / name, *arguments, stdin=stdin, GIT_INDEX_FILE=index).strip()

            git("read-tree", parent or "--empty")
            rows = ""
            for path, text in files.items():
                blob = "0" * 40 if text is None else git("hash-object", "-w", "--stdin", stdin=text)
                rows += f"{0 if text is None else 100755 if text.startswith('#!') else 100644} {blob}\t{path}\0"
            git("update-index", "-z", "--index-info", stdin=rows)
            new = git("commit-tree", *(["-p", parent] if parent else []), "-m", f"Change {branch}", git("write-tree"))
            git("update-ref", f"refs/heads/{branch}", new, old or "")
        return new

    def files(self, name: str, revision: str) -> dict[str, str]:
        paths = self.git(name, "ls-tree", "-r", "-z", "--name-only", revision).split("\0")[:-1]
        return {path: self.git(name, "cat-file", "blob", f"{revision}:{path}") for path in paths}

    def history(self, name: str, branch: str) -> list[str]:
        rows = (row.split() for row in (self.folder / name / "history").read_text().splitlines())
        return [new for _, new, ref in rows if ref == f"refs/heads/{branch}" and new.strip("0")]

    def reject(self, name: str, branch: str, message: str | None) -> None:
        path = self.folder / name / "reject" / "refs" / "heads" / branch
        path.parent.mkdir(parents=True, exist_ok=True)
        if message is None:
            path.unlink(missing_ok=True)
        else:
            path.write_text(f"{message}\n")


class Https(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address: tuple[str, int], folder: Path) -> None:
        super().__init__(address, Handler)
        self.folder, self.token, self.read_token = folder, secrets.token_hex(16), secrets.token_hex(16)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(folder / "tls.crt", folder / "tls.key")
        self.socket = context.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)


class Handler(BaseHTTPRequestHandler):
    server: Https
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        body, (path, _, query) = self.body(), self.path.partition("?")
        token = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).partition(b":")[2]
        if token.decode() not in (self.server.token, self.server.read_token):
            self.reply(401, {"WWW-Authenticate": 'Basic realm="git"'})
        elif token.decode() == self.server.read_token and "git-receive-pack" in self.path:
            self.reply(403, {})
        elif path.startswith("/moved/"):
            self.reply(301, {"Location": self.path.removeprefix("/moved")})
        else:
            request = {
                "GIT_PROJECT_ROOT": str(self.server.folder),
                "GIT_HTTP_EXPORT_ALL": "1",
                "REMOTE_USER": "tester",
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            }
            done = subprocess.run(["git", "http-backend"], input=body, capture_output=True, env=ENVIRONMENT | request)
            head, _, content = done.stdout.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            self.reply(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def body(self) -> bytes:
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def reply(self, status: int, headers: dict[str, str], content: bytes = b"") -> None:
        self.send_response_only(status)
        for name, value in (headers | {"Content-Length": str(len(content))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)


def sshd_command(folder: Path, sshd: Path) -> list[str]:
    """For one connection, on standard input. The key may run git and nothing else."""
    for key in ("host", "user"):
        run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key)
    shell = f'{shutil.which("git")} shell -c \\"$SSH_ORIGINAL_COMMAND\\"'
    (folder / "authorized").write_text(f'restrict,command="{shell}" {(folder / "user.pub").read_text()}')
    options = [f"HostKey={folder}/host", f"AuthorizedKeysFile={folder}/authorized", "AuthenticationMethods=publickey"]
    options += ["StrictModes=no", "AcceptEnv=GIT_PROTOCOL", "KexAlgorithms=curve25519-sha256", f"SetEnv=HOME={folder}"]
    return [str(sshd), "-i", "-f", os.devnull, "-E", f"{folder}/sshd.log", *(f"-o{option}" for option in options)]


def accept(listener: socket.socket, command: list[str]) -> None:
    with suppress(OSError):
        while True:
            with listener.accept()[0] as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                process = subprocess.Popen(command, stdin=connection.fileno(), stdout=connection.fileno())
            threading.Thread(target=process.wait, daemon=True).start()


@contextmanager
def serving(folder: Path, host: str, bind: str, sshd: Path, ports: tuple[int, int] = (0, 0)) -> Iterator[None]:
    name = f"subjectAltName={'IP' if host == bind else 'DNS'}:{host}"
    certificate = ["-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=git"]
    run("openssl", "req", *certificate, "-addext", name, "-keyout", folder / "tls.key", "-out", folder / "tls.crt")
    with Https((bind, ports[0]), folder) as https, socket.create_server((bind, ports[1])) as ssh:
        threading.Thread(target=accept, args=(ssh, sshd_command(folder, sshd)), daemon=True).start()
        threading.Thread(target=https.serve_forever, args=(0.05,), daemon=True).start()
        port = ssh.getsockname()[1]
        access = {
            "https": f"https://{host}:{https.server_port}",
            "ssh": f"ssh://{getpass.getuser()}@{host}:{port}{folder}",
            "token": https.token,
            "read_token": https.read_token,
            "ca.crt": (folder / "tls.crt").read_text(),
            "ssh-privatekey": (folder / "user").read_text(),
            "known_hosts": f"[{host}]:{port} {(folder / 'host.pub').read_text()}",
        }
        (folder / "access.json").write_text(json.dumps(access))
        try:
            yield
        finally:
            https.shutdown()
            ssh.shutdown(socket.SHUT_RDWR)


if __name__ == "__main__":
    if sys.argv[1] == "serve":
        with serving(Path(sys.argv[2]), sys.argv[3], "0.0.0.0", Path("/usr/sbin/sshd"), (8443, 2222)):
            threading.Event().wait()
    else:
        method, *values = json.load(sys.stdin)
        json.dump(getattr(Shelf(Path(sys.argv[2])), method)(*values), sys.stdout)
