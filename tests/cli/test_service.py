"""The two commands that the chart runs, on a real PostgreSQL."""

import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from scripts.postgres import free_port
from tests.cli.program import FACTS

pytestmark = pytest.mark.slow


def wait_until_ready(process, url):
    while process.poll() is None:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/readyz", trust_env=False).is_success:
                return
        time.sleep(0.1)
    pytest.fail(f"the service exited with {process.returncode}")


def test_migrate_applies_each_file_once_and_the_api_service_then_saves(ptolemy, postgres):
    ptolemy.env |= {f"PTOLEMY_DATABASE_{name.upper()}": url for name, url in postgres.new_database().items()}
    ptolemy.env["PTOLEMY_TOKEN"] = "a-token-for-this-test"
    assert ptolemy.json("migrate")["applied"]
    assert ptolemy.run("migrate").stdout == "The schema is up to date.\n"

    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with subprocess.Popen([ptolemy.executable, "service", "api", "--port", str(port)], env=ptolemy.env) as service:
        try:
            wait_until_ready(service, url)
            assert ptolemy.json("save", FACTS[0], "--url", url)["content"] == FACTS[0]
            assert "the rag Service" in ptolemy.error("ask", "Which port?", "--url", url, code=1)
        finally:
            service.terminate()
    assert service.returncode == 0
