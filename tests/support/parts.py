"""Where `scripts/tools.py` puts the real programs. A missing one fails the test that needs it."""

import os
from pathlib import Path

CACHE = Path(os.environ.get("PTOLEMY_DEV_CACHE", "~/.cache/ptolemy-dev")).expanduser()


def part(path):
    found = CACHE / path
    assert found.exists(), f"{found} is missing; `make test` installs it"
    return found
