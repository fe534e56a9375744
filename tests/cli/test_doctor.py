"""Each finding of `ptolemy doctor`, from the real thing broken."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from ptolemy.store import sqlite_schema
from tests.cli.program import FACTS, TOKEN, Inline, beside
from tests.support.damage import DAMAGE

pytestmark = pytest.mark.slow
SECRET = "hunter2-hunter2-hunter2"


def trouble(program, *args, **env):
    """Each warning and failure, as `STATUS CHECK: MESSAGE`."""
    done = program.run("doctor", "--port", "0", "--json", *args, **env)
    report = json.loads(done.stdout)
    assert done.returncode == (report["status"] == "failed")
    assert SECRET not in done.stdout + done.stderr
    assert "check itself failed" not in done.stdout
    found = (each for each in report["findings"] if each["status"] in ("warning", "failed"))
    return "\n".join(f"{each['status']} {each['check']}: {each['message']}" for each in found)


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*")}


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


@contextmanager
def other_server(handler):
    with HTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield other.server_port
        finally:
            other.shutdown()


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    program = Inline(beside(sys.executable), tmp_path_factory.mktemp("sound"))
    program.json("save", FACTS[0], "-p", "shop")
    return program.data


@pytest.fixture
def stored(inline, sound):
    shutil.copytree(sound, inline.data)
    return inline.data / "ptolemy.db"


@pytest.fixture
def nobody(held_socket):
    return f"127.0.0.1:{held_socket.getsockname()[1]}"


def test_a_new_machine_and_a_sound_folder_pass_and_are_left_as_they_were(inline, sound):
    assert trouble(inline) == ""
    assert not inline.data.exists()

    before = files(sound)
    done = inline.run("doctor", "--port", "0", "--data", sound)

    assert "no project needs a reindex" in done.stdout
    assert (done.returncode, done.stdout.splitlines()[-1], files(sound)) == (0, "Nothing is wrong.", before)


@pytest.mark.parametrize(
    ("env", "finding"),
    [
        ({"TOKN": SECRET}, "warning settings: PTOLEMY_TOKN is no setting; did you mean PTOLEMY_TOKEN?"),
        ({"BRAIN_MODLE": SECRET}, "did you mean PTOLEMY_BRAIN_MODEL?\nfailed settings: invalid settings: brain.modle"),
        ({"ANSWER_K": SECRET}, "failed settings: invalid settings: answer.k"),
        ({"BRAIN_ARGS": SECRET}, "must be JSON"),
        ({"CALLERS": SECRET}, "PTOLEMY_CALLERS or"),
        ({"CONFIG": "absent.yaml"}, "failed settings: cannot read the settings file absent.yaml"),
        ({"DATA": "file/data"}, "file is not a folder"),
        ({"HTTP_HOST": "0.0.0.0"}, "failed callers: 0.0.0.0 can be reached from other machines"),
        ({"QDRANT_URL": "NOBODY"}, "failed settings: qdrant.url needs PostgreSQL"),
        ({"EMBEDDER_MODEL": "nobody/nothing"}, "warning embedder: nobody/nothing is neither a folder nor in the cache"),
        ({"EMBEDDER_MODEL": "/no/such/folder"}, "failed embedder: /no/such/folder is neither"),
        ({"EMBEDDER_MODEL": "."}, "failed embedder: the embedder's folder . has no onnx/"),
        ({"EMBEDDER_URL": "NOBODY", "EMBEDDER_MODEL": "m", "EMBEDDER_DIMENSIONS": "8"}, "mend embedder.url"),
        ({"LLM_URL": "NOBODY", "LLM_MODEL": "m", "LLM_API_KEY": SECRET}, "failed external model: cannot connect"),
        ({"BRAIN_MODEL": "a.gguf", "BRAIN_BINARY": "./absent"}, "failed llama-server: cannot find ./absent; install"),
        ({"BRAIN_MODEL": "absent.gguf"}, "failed model: there is no model file absent.gguf; found beside it: a.gguf"),
        ({"BRAIN_MODEL": "file"}, "failed model: file is not a GGUF file"),
        ({"BRAIN_MODELS_DIR": "absent"}, "failed models folder: brain.models_dir: there is no folder absent"),
        ({"BRAIN_MODEL": "a.gguf", "BRAIN_ARGS": '["--log-file", "x"]'}, "failed model: the policy denies it"),
        ({"BRAIN_MODEL": "a.gguf", "BRAIN_ARGS": '["--novel"]'}, "warning model: it starts only once approved"),
        ({"POLICY_FILE": "file"}, "failed policy: "),
        ({"CALLERS": '[{"name": "ada", "token_file": "absent"}]'}, "failed callers: set PTOLEMY_TOKEN"),
        ({"CALLERS": '[{"name": "ada", "token_file": "absent"}]', "TOKEN": SECRET}, "the token_file of ada"),
    ],
    ids=lambda each: "-".join(each) if isinstance(each, dict) else "",
)
def test_a_setting_that_cannot_work_is_named(inline, nobody, llama_server, env, finding):
    (inline.folder / "file").write_text("rules: [")
    (inline.folder / "a.gguf").write_text("GGUF")
    inline.env["PTOLEMY_BRAIN_BINARY"] = str(llama_server)

    env = {f"PTOLEMY_{name}": value.replace("NOBODY", f"http://{nobody}") for name, value in env.items()}

    assert finding in trouble(inline, **env)


def test_a_real_model_passes(inline, llama_server, model_file):
    assert trouble(inline, PTOLEMY_BRAIN_MODEL=str(model_file), PTOLEMY_BRAIN_BINARY=str(llama_server)) == ""


def test_a_broken_settings_file_is_not_quoted_and_hides_no_fault_of_the_folder(inline, stored):
    (inline.data / "config.yaml").write_text(f"token: [{SECRET}\n")
    inline.data.chmod(0o755)
    stored.write_text("not a database" * 100)

    settings, folder, database = trouble(inline).splitlines()

    assert "config.yaml is not valid YAML at line" in settings
    assert f"run `chmod 700 {inline.data}`" in folder
    assert "cannot be read (file is not a database)" in database


def test_a_tilde_that_no_shell_expanded_still_finds_the_settings_file(inline, stored):
    (inline.data / "config.yaml").write_text("answer: {k: many}")

    assert "invalid settings: answer.k" in trouble(inline, HOME=str(inline.folder), PTOLEMY_DATA="~/data")


def test_a_folder_that_cannot_be_written_fails(ptolemy):
    ptolemy.data.mkdir(0o500)
    plain_user = ["unshare", "--user", "--map-user=65534"] if os.geteuid() == 0 else []

    done = subprocess.run(
        [*plain_user, ptolemy.executable, "doctor", "--port", "0"], env=ptolemy.env, capture_output=True
    )

    assert done.returncode == 1
    assert f"may not read and write {ptolemy.data}" in done.stdout.decode()


def test_a_disk_without_room_for_a_migration_is_a_warning(inline):
    inline.data.mkdir(0o700)
    with (inline.data / "ptolemy.db").open("wb") as sparse:
        sparse.truncate(shutil.disk_usage(inline.data).free + 2**36)

    assert "MiB of its disk is free" in trouble(inline)
    Path(sparse.name).unlink()


@pytest.mark.parametrize("reason", DAMAGE)
def test_a_database_that_would_be_refused_fails_and_is_untouched(inline, stored, reason):
    change(stored, DAMAGE[reason])
    before = files(inline.data)

    assert reason in trouble(inline)
    assert files(inline.data) == before


def test_an_index_that_disagrees_with_its_table_is_found_though_a_start_would_miss_it(inline, stored):
    change(
        stored,
        """CREATE INDEX stray ON audiences (project); PRAGMA writable_schema = ON;
        UPDATE sqlite_master SET sql = 'CREATE INDEX stray ON audiences (classification)' WHERE name = 'stray'""",
    )

    assert sqlite_schema.due(stored) == []
    assert "is corrupt. Restore it from a backup" in trouble(inline)


def test_another_embedder_asks_for_a_reindex(inline, stored):
    assert "has not read all of shop" in trouble(inline, PTOLEMY_EMBEDDER_POOLING="cls")


def test_another_program_on_the_port_is_told_from_ptolemy(inline, shared_server):
    assert trouble(inline, "--port", shared_server.url.rpartition(":")[2]) == ""
    with other_server(SimpleHTTPRequestHandler) as port:
        assert "failed port: cannot listen" in trouble(inline, "--port", port)
        assert "did not answer like Ptolemy" in trouble(inline, "--url", f"http://127.0.0.1:{port}")


def test_a_server_is_checked_for_reach_and_token(inline, shared_server, nobody):
    assert trouble(inline, PTOLEMY_URL=shared_server.url, PTOLEMY_TOKEN=TOKEN) == ""
    assert "failed token: PTOLEMY_TOKEN is not set" in trouble(inline, "--url", shared_server.url)
    assert "it refuses PTOLEMY_TOKEN" in trouble(inline, "--url", shared_server.url, PTOLEMY_TOKEN=SECRET)
    assert f"cannot connect to http://{nobody}" in trouble(inline, "--url", f"http://me:{SECRET}@{nobody}")


def test_a_server_is_checked_through_an_ingress_which_hides_its_probes(inline, shared_server):
    published = ["/health", "/api/me"]

    class Ingress(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in published:
                self.send_error(404 if self.path == "/readyz" else 502)
                return
            reply = shared_server.http.get(self.path, headers={"Authorization": self.headers["Authorization"]})
            self.send_response(reply.status_code)
            self.end_headers()
            self.wfile.write(reply.content)

    with other_server(Ingress) as port:
        inline.env |= {"PTOLEMY_URL": f"http://127.0.0.1:{port}", "PTOLEMY_TOKEN": TOKEN}

        assert trouble(inline) == ""
        published.remove("/api/me")
        assert "in front of the api Service answered with status 502" in trouble(inline)


def test_a_part_of_a_server_that_is_down_is_named(inline, nobody):
    with inline.serve(PTOLEMY_ANSWER_REQUIRE_BRAIN="true", PTOLEMY_HEALTH_MCP_URL=f"http://{nobody}") as server:
        found = trouble(inline, "--url", server.url)

    assert "failed health: brain: there is no Brain" in found
    assert "warning health: mcp: " in found


def test_postgres_is_checked_from_its_address_to_its_row_level_security(inline, postgres, nobody):
    urls = postgres.new_database()
    name = urls["url"].rpartition("/")[2]
    inline.env |= {f"PTOLEMY_DATABASE_{key.upper()}": url for key, url in urls.items()}

    def as_runtime(url):
        return trouble(inline, PTOLEMY_DATABASE_URL=url)

    assert "the form postgresql://" in as_runtime(f"mysql://me:{SECRET}@{nobody}")
    assert "check the host and the port" in as_runtime(f"postgresql://me:{SECRET}@{nobody}/x")
    assert "refused the login" in as_runtime(postgres.url(f"stranger:{SECRET}", name))
    assert "no such database" in as_runtime(postgres.url("runtime", "absent"))
    assert "which is a superuser" in as_runtime(postgres.url("postgres", name))
    assert "owns the schema" in as_runtime(urls["migration_url"])
    assert "runtime may not make tables" in trouble(inline, PTOLEMY_DATABASE_MIGRATION_URL=urls["url"])
    assert "outside development" in trouble(inline, PTOLEMY_DATABASE_BOOTSTRAP_DEVELOPMENT="true")
    postgres.sql("DROP EXTENSION vector", database=name)
    found = trouble(inline)
    assert "run `CREATE EXTENSION vector`" in found
    assert "run `ptolemy migrate`" in found

    postgres.sql("CREATE EXTENSION vector", database=name)
    assert subprocess.run([inline.executable, "migrate"], env=inline.env, capture_output=True).returncode == 0
    [only] = trouble(inline).splitlines()
    assert only.startswith("warning pgvector: 0.8.1 has faults")
    assert "no project needs a reindex" in inline.run("doctor").stdout
    assert "mend qdrant.url" in trouble(inline, PTOLEMY_QDRANT_URL=f"http://{nobody}")
    postgres.sql("ALTER TABLE observations NO FORCE ROW LEVEL SECURITY", database=name)
    assert "not forced on its table observations" in trouble(inline)
    assert not inline.data.exists()
