"""Which of the processes that share a data folder runs its Brain.

The one that does holds a lock on a file, which the system frees however it ends. So a free seat means that there is no
Brain, whatever the database says. The file tells the others which model it is, and its key.
"""

import fcntl
import json
import os
from pathlib import Path
from typing import TextIO


class Seat:
    def __init__(self, folder: Path) -> None:
        self._path = folder / "brain.lock"
        self._file: TextIO | None = None

    def take(self) -> bool:
        file = os.fdopen(os.open(self._path, os.O_RDWR | os.O_CREAT, 0o600), "r+")
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.close()
            return False
        file.truncate()
        self._file = file
        return True

    def announce(self, *, model: str, api_key: str) -> None:
        assert self._file
        self._file.seek(0)
        self._file.truncate()
        json.dump({"model": model, "api_key": api_key}, self._file)
        self._file.flush()

    def leave(self) -> None:
        if self._file:
            self._file.truncate(0)
            self._file.close()
            self._file = None

    def holder(self) -> dict[str, str] | None:
        """What the process in the seat has announced, if there is one."""
        try:
            with self._path.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return dict(json.load(file))
        except (FileNotFoundError, json.JSONDecodeError):
            pass
        return None
