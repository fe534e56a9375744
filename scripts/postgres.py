"""A throwaway PostgreSQL server on loopback, with the two roles that Ptolemy needs, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from scripts.tools import CACHE


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class PostgresServer:
    def __init__(self, folder: str, options: str) -> None:
        self.folder, self.options, self.port = folder, options, free_port()

    def _run(self, program: str, *args: str) -> str:
        path = CACHE / "postgres" / "bin" / program
        assert path.exists(), f"{path} is missing; `make tools` installs it"
        command = [str(path), *args]
        if os.geteuid() == 0:
            # PostgreSQL refuses root. Another user in a namespace of its own can still read root's cache folder.
            command = ["unshare", "--user", "--map-user=65534", "--map-group=65534", *command]
        done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def create(self) -> None:
        self._run("initdb", "-D", self.folder, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync")

    def start(self) -> None:
        options = f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' {self.options}"
        self._run("pg_ctl", "start", "-w", "-D", self.folder, "-l", f"{self.folder}/log", "-o", options)

    def stop(self) -> None:
        self._run("pg_ctl", "stop", "-w", "-D", self.folder, "-m", "immediate")

    def url(self, role: str, database: str) -> str:
        return f"postgresql://{role}@127.0.0.1:{self.port}/{database}"

    def sql(self, *statements: str, database: str = "postgres", role: str = "postgres") -> str:
        commands = [word for statement in statements for word in ("-c", statement)]
        return self._run("psql", "-XAtq", "-v", "ON_ERROR_STOP=1", self.url(role, database), *commands).strip()

    def dump(self, database: str) -> str:
        return self._run("pg_dump", "--restrict-key=same", self.url("postgres", database))

    def new_database(self) -> dict[str, str]:
        """The `database` settings for an empty one."""
        name = f"test_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {name} OWNER migrator")
        return {"url": self.url("runtime", name), "migration_url": self.url("migrator", name)}


@contextmanager
def postgres_server(options: str = "-c fsync=off -c max_connections=200") -> Iterator[PostgresServer]:
    server = PostgresServer(tempfile.mkdtemp(prefix="ptolemy-postgres-"), options)
    server.create()
    server.start()
    try:
        server.sql(
            "CREATE ROLE migrator LOGIN", "CREATE ROLE runtime LOGIN", "CREATE EXTENSION vector", database="template1"
        )
        yield server
    finally:
        server.stop()
        shutil.rmtree(server.folder)
