"""What a download Job runs: fetches a GGUF file, or all parts of a split one, from a Hugging Face hub.

Its last line of output is the Brain's status: the progress, or why it failed. Bytes are kept under the name of their
content, so a later run resumes them and never joins two versions of a file.
"""

import hashlib
import os
import re
import shutil
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import httpx

TOKEN_VARIABLE = "HF_TOKEN"
ATTEMPTS, PAUSE = 5, 1.0
"""Tries in a row that gain nothing, and the seconds between them."""
_SPLIT = re.compile(r"(.+)-\d{5}-of-(\d{5})\.gguf")


class Failure(Exception):
    """Its message is for the Brain's owner."""


@dataclass(frozen=True, slots=True)
class Part:
    name: str
    commit: str
    etag: str
    size: int

    @property
    def blob(self) -> str:
        return hashlib.sha256(self.etag.encode()).hexdigest()


def parts(file: str) -> list[str]:
    """llama-server is given the first, and finds the others beside it."""
    if not (split := _SPLIT.fullmatch(file)):
        return [file]
    return [f"{split[1]}-{number:05}-of-{split[2]}.gguf" for number in range(1, max(int(split[2]), 1) + 1)]


class Download:
    def __init__(self, client: httpx.Client, repo: str, folder: Path) -> None:
        self._client, self._repo, self._folder, self._blobs = client, repo, folder, folder / ".blobs"
        self._total, self._next_report = 0, 0.0

    def run(self, file: str, revision: str) -> None:
        first, *rest = parts(file)
        wanted = [self._describe(first, revision)]
        wanted += [self._describe(name, wanted[0].commit) for name in rest]
        self._total = sum(part.size for part in wanted)
        self._blobs.mkdir(exist_ok=True)
        for stale in {path.name for path in self._blobs.iterdir()} - {part.blob for part in wanted}:
            (self._blobs / stale).unlink()
        if self._total - self._held() > shutil.disk_usage(self._folder).free:
            raise Failure(f"the model takes {self._total / 2**30:.1f} GiB; raise model.huggingFace.storage")
        for part in wanted:
            self._complete(part)
            self._verify(part)
        for part in wanted:
            link = self._folder / part.name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(os.path.relpath(self._blobs / part.blob, link.parent))

    def _url(self, name: str, revision: str) -> str:
        return f"/{self._repo}/resolve/{quote(revision, safe='')}/{quote(name)}"

    def _describe(self, name: str, revision: str) -> Part:
        """The hub describes a large file in its redirect to where the bytes are."""
        reply = self._client.head(self._url(name, revision), follow_redirects=False)
        for _ in range(5):  # a repository that was renamed
            if reply.next_request and "x-linked-size" not in reply.headers:
                reply = self._client.send(reply.next_request, follow_redirects=False)
        self._check(reply, name, revision)
        headers = reply.headers
        etag, size = headers.get("x-linked-etag", headers.get("etag")), headers.get("x-linked-size")
        size = size or headers.get("content-length", "")
        if not etag or not size.isdecimal() or "x-repo-commit" not in headers:
            raise Failure("the answer is not a Hugging Face hub's; check the chart's brains.downloads.endpoint")
        return Part(name, headers["x-repo-commit"], etag.removeprefix("W/").strip('"'), int(size))

    def _check(self, reply: httpx.Response, name: str, revision: str) -> None:
        if not reply.is_error:
            return
        token = "name a tokenSecret whose account may read it"
        known = {
            "EntryNotFound": f"{self._repo} has no file {name}",
            "RevisionNotFound": f"{self._repo} has no revision {revision}",
            "GatedRepo": f"{self._repo} is gated; accept its terms on the hub, and {token}",
        }
        if why := known.get(reply.headers.get("x-error-code")):
            raise Failure(why)
        if reply.status_code in (401, 403, 404):
            raise Failure(f"{self._repo} does not exist or is private; check its name, or {token}")
        raise Failure(f"the hub answered {reply.status_code} for {name}")

    def _complete(self, part: Part) -> None:
        blob, idle = self._blobs / part.blob, 0
        blob.touch()
        while (had := blob.stat().st_size) < part.size:
            try:
                self._append(part, blob, had)
            except httpx.TransportError:
                time.sleep(PAUSE)
            idle = 0 if blob.stat().st_size > had else idle + 1
            if idle == ATTEMPTS:
                raise Failure(f"the connection keeps breaking at {self._progress()}; the next try resumes there")

    def _append(self, part: Part, blob: Path, had: int) -> None:
        with self._client.stream("GET", self._url(part.name, part.commit), headers={"Range": f"bytes={had}-"}) as reply:
            self._check(reply, part.name, part.commit)
            with blob.open("ab" if reply.status_code == httpx.codes.PARTIAL_CONTENT else "wb") as file:
                for chunk in reply.iter_bytes():
                    file.write(chunk)
                    if time.monotonic() >= self._next_report:
                        self._next_report = time.monotonic() + 1
                        print(self._progress(), flush=True)

    def _verify(self, part: Part) -> None:
        """The hub names a large file by its SHA-256."""
        print(f"checking {part.name}", flush=True)
        blob = self._blobs / part.blob
        with blob.open("rb") as file:
            os.fsync(file.fileno())
            intact = len(part.etag) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == part.etag
        if not intact or blob.stat().st_size != part.size:
            blob.unlink()
            raise Failure(f"{part.name} arrived damaged; the next try fetches it afresh")

    def _held(self) -> int:
        return sum(path.stat().st_size for path in self._blobs.iterdir())

    def _progress(self) -> str:
        return f"{self._held() * 100 // self._total}% of {self._total / 1e6:,.0f} MB"


def fetch(endpoint: str, repo: str, file: str, revision: str, folder: Path, token: str = "") -> None:
    if not (token.isascii() and token.isprintable()):
        raise Failure(f"the Secret's {TOKEN_VARIABLE} is not a token; it must be one line of plain text")
    # httpx drops the token when a redirect leaves the hub.
    headers = {"Accept-Encoding": "identity"} | ({"Authorization": f"Bearer {token}"} if token else {})
    try:
        with httpx.Client(base_url=endpoint, headers=headers, follow_redirects=True, timeout=30) as client:
            Download(client, repo, folder).run(file, revision)
    except httpx.HTTPError as error:
        advice = "check the cluster's route to it, or the chart's brains.downloads.endpoint"
        raise Failure(f"the hub cannot be reached ({type(error).__name__}); {advice}") from None
    except OSError as error:
        raise Failure(f"the model's volume cannot be written: {error.strerror}") from None


def main(endpoint: str, repo: str, file: str, revision: str, folder: str) -> None:
    try:
        fetch(endpoint, repo, file, revision, Path(folder), os.environ.get(TOKEN_VARIABLE, "").strip())
    except Failure as failure:
        print(failure, flush=True)
        sys.exit(1)


if __name__ == "__main__":
    main(*sys.argv[1:])
