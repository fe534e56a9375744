"""Help, and mistakes that are caught before any data is opened."""

import re
from importlib.metadata import version

import pytest


def test_help_lists_the_commands_without_loading_a_heavy_library(ptolemy):
    done = ptolemy.run("--help", PYTHONPROFILEIMPORTTIME="1")

    commands = re.findall(r"^  (\w+)  ", done.stdout.partition("Commands:")[2], re.MULTILINE)
    assert {"serve", "save", "search", "ask", "ingest", "service", "migrate"} <= set(commands)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"asyncio", "fastapi", "httpx", "numpy", "pydantic", "rich"}


def test_version_is_the_distributions(ptolemy):
    assert ptolemy.run("--version").stdout == f"ptolemy {version('ptolemy-k8s')}\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["serch", "cats"], "Did you mean 'search'"),
        (["ask"], "Missing argument"),
        (["serve", "--port", "70000"], "--port"),
        (["serve", "--port", "0", "--model", "absent.gguf"], "absent.gguf"),
        (["service", "web", "--port", "0"], "rag"),
        (["search", "cats", "--url", "no-scheme"], "must look like http://"),
        (["search", "cats", "--url", "no-scheme", "--data", "here"], "leave out --data"),
    ],
)
def test_a_mistake_is_one_line_that_names_it(ptolemy, args, cause):
    assert cause in ptolemy.error(*args, code=2)
    assert not ptolemy.data.exists()


def test_a_server_that_is_not_running_is_named_without_its_password(ptolemy, held_socket):
    address = f"127.0.0.1:{held_socket.getsockname()[1]}"

    line = ptolemy.error("search", "cats", code=1, PTOLEMY_URL=f"http://me:hunter2@{address}")

    assert f"cannot connect to http://{address}" in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    ("stdin", "cause"), [("café".encode("latin-1"), "not UTF-8"), (b"x" * 3 * 2**20, "1 MiB")], ids=["latin-1", "huge"]
)
def test_standard_input_that_cannot_be_saved_is_refused(ptolemy, stdin, cause):
    assert cause in ptolemy.error("save", stdin=stdin, code=2)
