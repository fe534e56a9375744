import socket
import sys

import pytest

from tests.cli.program import Program, beside


@pytest.fixture
def ptolemy(tmp_path):
    return Program(beside(sys.executable), tmp_path)


@pytest.fixture
def held_socket():
    """A loopback port that is ours. It refuses connections until the test calls `listen`."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held
