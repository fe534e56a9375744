"""Who may approve: a folder with one file for each person, named after them and holding their token.

That is how Kubernetes mounts a Secret. It is read at each approval, so a change needs no restart.
"""

import hmac
from pathlib import Path

from pydantic import SecretStr

from ptolemy.errors import Forbidden

SHORTEST = 16


class Approvers:
    def __init__(self, folder: Path, bearer: SecretStr | None) -> None:
        self._folder = folder
        self._bearer = bearer.get_secret_value().strip().encode() if bearer else b""

    def named_by(self, token: str | None) -> str:
        given = (token or "").strip().encode("latin-1")
        files = [file for file in sorted(self._folder.glob("[!.]*")) if file.is_file()]
        if not files:
            raise Forbidden(f"there are no approvers; put each one's token in a file of their name in {self._folder}")
        if given and hmac.compare_digest(given, self._bearer):
            raise Forbidden("the bearer token cannot approve; an approver needs a token of their own")
        for file in files:
            if len(given) >= SHORTEST and hmac.compare_digest(given, file.read_bytes().strip()):
                return file.name
        raise Forbidden(f"this needs an approver's own token, of {SHORTEST} characters or more")
