"""One Worker's access to a remote: its Secret, the calls that use it, and plain reasons for their failures."""

import base64
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ptolemy_operator.worker.git.names import COMMIT, remote_url
from ptolemy_operator.worker.git.program import SECONDS, GitFailed, Result, git
from ptolemy_operator.worker.ports import Fault

ASKING_SECONDS = 60.0
SSH = (
    "ssh -F /dev/null -o BatchMode=yes -o StrictHostKeyChecking=yes -o GlobalKnownHostsFile=/dev/null"
    " -o UpdateHostKeys=no -o IdentitiesOnly=yes -o IdentityAgent=none -o PreferredAuthentications=publickey"
    " -o ConnectTimeout=20 -o ServerAliveInterval=20 -o LogLevel=ERROR"
)
# What git, curl or ssh says; the reason; what to tell the user. The first that matches holds.
REFUSALS = (
    (r"Host key verification failed", "UnknownHostKey", "has a host key that is not in the git Secret's known_hosts"),
    (r"Load key ", "BadSecret", "needs a key, and the git Secret's ssh-privatekey is not one without a passphrase"),
    (
        r"unable to access .*(certificate|SSL CA)",
        "UntrustedCertificate",
        "has no trusted certificate; put its CA in the Secret's ca.crt",
    ),
    (
        r"could not read (Username|Password)|Authentication failed|returned error: 40[13]|Permission denied \("
        r"|Permission to .* denied|marked as read only|not allowed to",
        "CredentialsRefused",
        "refused the credentials; check the git Secret, and that it may read and push",
    ),
    (r"returned error: 30\d", "Redirected", "redirects elsewhere; give the final URL, which often ends in .git"),
    (
        r"[Rr]epository .*not found|could not be found|does not appear to be a git repo|is this a git repository",
        "RepositoryNotFound",
        "is not a repository that these credentials can see; check the URL",
    ),
)
OUTAGE = re.compile(
    r"unable to access|Could not read from remote|hung up|RPC failed|early EOF|unexpected disconnect|Connection "
)


class Remote:
    def __init__(self, url: str, credentials: Mapping[str, bytes] | None) -> None:
        self.url = remote_url(url)
        self._over_ssh = not self.url.startswith("https://")
        # Files come from editors and `echo`, with a byte order mark, CRLF or a last newline too many or too few.
        self._secret = {
            key: value.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()
            for key, value in (credentials or {}).items()
        }
        pair = f"{self._secret.get('username') or 'x-access-token'}:{self._secret.get('token')}"
        self._basic = base64.b64encode(pair.encode()).decode()
        if credentials is not None:
            self._check_secret()
        elif self._over_ssh:
            raise Fault("BadSecret", f"{self.url} needs a git Secret with ssh-privatekey and known_hosts")

    def _check_secret(self) -> None:
        listed = re.split(r"[\s,]+", self._secret.get("repositories", ""))
        if not any(self._is(entry) for entry in listed):
            raise Fault("SecretNotForRepository", f"the git Secret's `repositories` does not list {self.url}")
        for key in ("ssh-privatekey", "known_hosts") if self._over_ssh else ("token",):
            if not self._secret.get(key):
                raise Fault("BadSecret", f"the git Secret has no `{key}`, which {self.url} needs")

    def _is(self, entry: str) -> bool:
        """An entry is a URL, or a host and folder followed by `/*`."""
        if re.fullmatch(r"(\w+://[^/]+|[^/]+@[^/]+:[^/]+)(/.+)?/\*", entry):
            return self.url.startswith(entry[:-1])
        return self.url == entry.rstrip("/")

    async def heads(self) -> dict[str, str]:
        """Every branch's commit, by its full ref."""
        try:
            listing = await self.call(None, "ls-remote", "--heads", timeout=ASKING_SECONDS)
        except GitFailed as failure:
            raise self.unreachable(failure.result) from None
        rows = (line.partition("\t") for line in listing.output.decode(errors="replace").split("\n") if line)
        heads = {ref: commit for commit, _, ref in rows}
        if not all(map(COMMIT.fullmatch, heads.values())):
            raise Fault("UnsupportedRepository", f"{self.url} does not use SHA-1 ids, and Workers need them")
        return heads

    async def call(
        self, folder: Path | None, *command: str, refs: tuple[str, ...] = (), timeout: float = SECONDS
    ) -> Result:
        """Raises `Fault` where the remote turned the call away, and `GitFailed` for the rest."""
        with ExitStack() as files:
            env, config = {}, {}
            if self._over_ssh:
                key, hosts = (
                    files.enter_context(_in_memory(self._secret[k])) for k in ("ssh-privatekey", "known_hosts")
                )
                env = {"GIT_SSH_VARIANT": "ssh", "GIT_SSH_COMMAND": f"{SSH} -i {key} -o UserKnownHostsFile={hosts}"}
            elif self._secret:
                config["http.extraHeader"] = f"Authorization: Basic {self._basic}"
                if authority := self._secret.get("ca.crt"):
                    config["http.sslCAInfo"] = files.enter_context(_in_memory(authority))
            try:
                return await git(folder, *command, "--", self.url, *refs, env=env, config=config, timeout=timeout)
            except GitFailed as failure:
                if not failure.result.output:
                    self._raise_refusal(failure.result)
                raise

    def _raise_refusal(self, result: Result) -> None:
        said = result.errors.replace(self.url, "URL")
        for pattern, reason, advice in REFUSALS:
            if re.search(pattern, said):
                raise Fault(reason, f"{self.url} {advice}") from None

    def unreachable(self, result: Result) -> Fault:
        return Fault("RemoteUnreachable", f"{self.url} cannot be reached: {self.shown(result.errors)}", passing=True)

    def shown(self, text: str) -> str:
        """Make what a remote said fit for a status. It may have repeated the credentials."""
        for secret in filter(None, (self._basic, self._secret.get("token"))):
            text = text.replace(secret, "***")
        words = re.sub(r"(?m)^(remote|fatal|error): ?|\x1b\[[0-9;]*[A-Za-z]", "", text).split()
        return "".join(filter(str.isprintable, " ".join(words)))[:500]


@contextmanager
def _in_memory(text: str) -> Iterator[str]:
    """A path to the text that is on no disk, so that not even a crash leaves a key behind."""
    with os.fdopen(os.memfd_create("git"), "w") as file:
        os.fchmod(file.fileno(), 0o600)
        print(text, file=file, flush=True)
        yield f"/proc/{os.getpid()}/fd/{file.fileno()}"
