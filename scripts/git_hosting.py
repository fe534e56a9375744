"""Runs the tests' git server, on loopback or as a pod, and gives one way to set up and inspect its repositories."""

import json
import os
import pwd
import subprocess
import tempfile
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripts import git_server
from scripts.cluster import Cluster, client_pod, eventually
from scripts.tools import CACHE

POD = "git"


class GitServer:
    def __init__(self, call: Callable[..., Any]) -> None:
        self.call = call
        self.access: dict[str, str] = call("access")

    def create(self, files: Mapping[str, str] | None = None) -> "Hosted":
        """A new repository, with one commit on main."""
        hosted = Hosted(self, f"{uuid.uuid4().hex[:12]}.git")
        self.call("create", hosted.name)
        hosted.commit("main", {"README.md": "A shop.\n"} if files is None else files)
        return hosted


@dataclass(frozen=True)
class Hosted:
    server: GitServer
    name: str

    @property
    def url(self) -> str:
        return f"{self.server.access['https']}/{self.name}"

    @property
    def ssh_url(self) -> str:
        return f"{self.server.access['ssh']}/{self.name}"

    @property
    def secret(self) -> dict[str, str]:
        """A git Secret's `stringData`, good for both URLs."""
        keys = {key: self.server.access[key] for key in ("token", "ca.crt", "ssh-privatekey", "known_hosts")}
        return keys | {"repositories": f"{self.url}\n{self.ssh_url}\n"}

    @property
    def credentials(self) -> dict[str, bytes]:
        return {key: value.encode() for key, value in self.secret.items()}

    def commit(self, branch: str, files: Mapping[str, str | None], start: str = "main") -> str:
        """Someone else's push. A new branch starts at `start`. None deletes a file, and `#!` makes it executable."""
        return str(self.server.call("commit", self.name, branch, dict(files), start))

    def head(self, branch: str = "main") -> str | None:
        return self.server.call("head", self.name, branch) or None

    def files(self, revision: str = "main") -> dict[str, str]:
        return dict(self.server.call("files", self.name, revision))

    def history(self, branch: str = "main") -> list[str]:
        """Every commit that the branch ever pointed to, oldest first."""
        return list(self.server.call("history", self.name, branch))

    def reject(self, branch: str, message: str | None) -> None:
        """Refuse pushes to the branch with this message, until it is None."""
        self.server.call("reject", self.name, branch, message)

    def git(self, *arguments: str) -> str:
        return str(self.server.call("git", self.name, *arguments)).strip()


@contextmanager
def on_loopback() -> Iterator[GitServer]:
    if os.geteuid() == 0:
        # Started by root, sshd wants a user and an empty folder to drop its privileges into.
        Path("/var/empty").mkdir(mode=0o755, exist_ok=True)
        if not any(user.pw_name == "sshd" for user in pwd.getpwall()):
            subprocess.run(["/usr/sbin/useradd", "--system", "--shell=/usr/sbin/nologin", "sshd"], check=True)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        shelf = git_server.Shelf(Path(name))
        with git_server.serving(shelf.folder, "127.0.0.1", "127.0.0.1", CACHE / "ssh" / "bin" / "sshd"):
            yield GitServer(lambda method, *values: getattr(shelf, method)(*values))


def in_cluster(cluster: Cluster) -> GitServer:
    """The pod lives in the release's namespace, and is started by the first call."""
    program = ["python3", "-c", Path(git_server.__file__).read_text()]
    if not cluster.kubectl("get", "pod", POD, "--ignore-not-found"):
        pod = client_pod(cluster.host.load_git_server())
        pod["metadata"] = {"name": POD, "labels": {"app": POD}}
        pod["spec"]["containers"][0] |= {
            "name": POD,
            "command": [*program, "serve", "/tmp", f"{POD}.ptolemy.svc"],
            "readinessProbe": {"tcpSocket": {"port": 8443}, "periodSeconds": 1, "failureThreshold": 60},
        }
        ports = [{"name": "https", "port": 8443}, {"name": "ssh", "port": 2222}]
        spec = {"selector": {"app": POD}, "ports": ports, "publishNotReadyAddresses": True}
        cluster.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": POD}, "spec": spec}, pod)
    cluster.wait(f"pod/{POD}", "condition=Ready")
    eventually(lambda: cluster.kubectl("exec", POD, "--", "find", "/tmp", "-name", "access.json"), "the git server")

    def call(*request: Any) -> Any:
        return json.loads(cluster.kubectl("exec", "-i", POD, "--", *program, "call", "/tmp", stdin=json.dumps(request)))

    return GitServer(call)
