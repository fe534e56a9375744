"""The client commands, each on a data folder and on a server."""

import json
import os
import pty
import subprocess

import pytest

from tests.cli.program import FACTS, QUESTION

pytestmark = pytest.mark.slow


@pytest.fixture(params=["folder", "server"])
def connected(request, ptolemy):
    if request.param == "folder":
        yield ptolemy
        return
    with ptolemy.serve(PTOLEMY_TOKEN="a-token-for-this-test") as server:
        ptolemy.env |= {"PTOLEMY_URL": server.url, "PTOLEMY_TOKEN": "a-token-for-this-test"}
        ptolemy.env["PTOLEMY_DATA"] = str(ptolemy.folder / "unused")
        yield ptolemy
    assert not (ptolemy.folder / "unused").exists()


def test_what_is_saved_is_found_and_cited(connected):
    billing = connected.json("save", FACTS[0], "--title", "Billing", "--type", "config", "--tag", "a", "--tag", "b")
    cat = connected.json("save", stdin=f"\ufeff{FACTS[2]}\r\n".encode())
    assert (billing["type"], billing["tags"], cat["content"]) == ("config", ["a", "b"], FACTS[2])

    assert connected.json("search", "office", "cat")["results"][0]["id"] == cat["id"]
    printed = connected.run("ask", QUESTION).stdout
    assert "8443" in printed
    assert f"[1] Billing ({billing['id']})" in printed
    assert f"[1] {FACTS[2]} ({cat['id']})" in connected.run("ask", "Who is the office cat?").stdout

    unknown = connected.run("ask", "How tall is Mount Kilimanjaro?", "--json")
    assert (unknown.returncode, json.loads(unknown.stdout)["gave_up"]) == (3, True)
    assert "blank" in connected.error("ask", " ", code=2)


def test_ingest_names_a_bad_file_and_imports_the_rest(connected):
    (connected.folder / "good.md").write_text(f"# Billing\n\n{FACTS[0]}\n")
    (connected.folder / "bad.md").write_bytes("# Café\n".encode("latin-1"))

    done = connected.run("ingest", "good.md", "bad.md", "--project", "docs")

    assert done.returncode == 1
    assert done.stdout == "Imported 1 file into docs. Sections: 1 added, 0 revised, 0 unchanged, 0 deleted.\n"
    assert done.stderr.endswith("bad.md: line 1 is not UTF-8 (byte 0xe9); save it as UTF-8\n")
    assert "good.md › Billing" in connected.run("ask", QUESTION, "--project", "docs").stdout


def test_ingest_shows_progress_on_a_terminal(ptolemy):
    (ptolemy.folder / "notes.txt").write_text(FACTS[0])
    screen, terminal = pty.openpty()
    command = [ptolemy.executable, "ingest", ptolemy.folder / "notes.txt"]

    subprocess.run(command, stderr=terminal, env=ptolemy.env | {"TERM": "xterm"}, check=True)

    os.set_blocking(screen, False)
    assert b"Importing" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)


def test_a_wrong_token_is_refused_with_its_own_exit_code(ptolemy):
    with ptolemy.serve(PTOLEMY_TOKEN="a-token-for-this-test") as server:
        line = ptolemy.error("save", FACTS[0], "--url", server.url, code=4, PTOLEMY_TOKEN="another-token")
    assert "PTOLEMY_TOKEN" in line


def test_saved_text_cannot_drive_the_terminal(ptolemy):
    ptolemy.json("save", "The cat \x1b[2J\x07 sleeps.", "--title", "Cat \x1b]0;owned\x07")

    printed = ptolemy.run("search", "cat").stdout

    assert "sleeps" in printed
    assert not {"\x1b", "\x07"} & set(printed)


@pytest.mark.llama
def test_ask_takes_a_model_without_a_server(ptolemy, llama_server, model_file):
    billing = ptolemy.json("save", FACTS[0])

    answer = ptolemy.json("ask", QUESTION, "--model", model_file, PTOLEMY_BRAIN_BINARY=str(llama_server))

    assert (answer["generation"], answer["citations"]) == ("model", [billing["id"]])


@pytest.mark.llama
def test_a_model_that_cannot_load_is_explained_without_a_traceback(ptolemy, llama_server):
    ptolemy.json("save", FACTS[0])
    (ptolemy.folder / "broken.gguf").write_text("not a model")

    done = ptolemy.run("ask", QUESTION, "--model", "broken.gguf", PTOLEMY_BRAIN_BINARY=str(llama_server))

    assert done.returncode == 1
    assert "magic" in done.stderr
    assert all(line.startswith("ptolemy: ") for line in done.stderr.splitlines())
