"""Import `git_server` into a conftest.py for a real git server on loopback. scripts/git_hosting.py has its methods."""

import pytest

from scripts.git_hosting import on_loopback
from tests.support.parts import part


@pytest.fixture(scope="session")
def git_server():
    part("ssh/bin/sshd")
    with on_loopback() as server:
        yield server
