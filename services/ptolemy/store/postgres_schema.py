"""Checks and migrates a PostgreSQL database."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
from pydantic import SecretStr

from ptolemy.errors import Refused
from ptolemy.settings.memory import DatabaseSettings
from ptolemy.store.ledger import LEDGER, Migration, migrations, pending
from ptolemy.store.pgvector import graph_index

log = logging.getLogger(__name__)
FAILURES = (asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError, OSError)

# Only its owner reads the ledger directly; the runtime role asks the function.
_CREATE_LEDGER = f"""
    CREATE TABLE {LEDGER} (name text PRIMARY KEY, sha256 text NOT NULL, applied_at timestamptz NOT NULL DEFAULT now());
    ALTER TABLE {LEDGER} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
    CREATE POLICY migrator ON {LEDGER} TO CURRENT_USER USING (true);
    CREATE FUNCTION applied_migrations() RETURNS TABLE (name text, sha256 text) LANGUAGE sql SECURITY DEFINER
        BEGIN ATOMIC SELECT name, sha256 FROM {LEDGER}; END;
"""


async def migrate(settings: DatabaseSettings, model: str, dimensions: int) -> list[str]:
    """Bring the schema, the model's vector index and the runtime role's rights up to date, all or nothing."""
    url = settings.migration_url or (settings.url if settings.bootstrap_development else None)
    if url is None:
        raise Refused("set PTOLEMY_DATABASE_MIGRATION_URL to the URL of the role that owns the database")
    async with _connect(settings.url) as connection:
        runtime = await _runtime_role(connection)
    async with _connect(url) as connection:
        if runtime == await connection.fetchval("SELECT current_user::regrole::text"):
            _allow_one_role(settings)
        try:
            async with connection.transaction():
                await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('ptolemy migrations', 0))")
                due = await _due(connection)
                await _apply(connection, due)
                await connection.execute(graph_index(model, dimensions))
                await _grant(connection, runtime)
        except asyncpg.PostgresError as error:
            raise Refused(f"the migration failed and was undone: {error}") from None
    return [migration.name for migration in due]


async def wait_until_usable(settings: DatabaseSettings) -> None:
    """Return once the database is reachable and migrated; raise `Refused` if it must not be used."""
    while True:
        async with _connect(settings.url) as connection:
            await _runtime_role(connection)
            if not await _due(connection):
                owns = f"SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = '{LEDGER}'::regclass"
                if await connection.fetchval(owns):
                    _allow_one_role(settings)
                return
        log.info("waiting for `ptolemy migrate` to bring the database up to date")
        await asyncio.sleep(1)


def _allow_one_role(settings: DatabaseSettings) -> None:
    if not settings.bootstrap_development:
        raise Refused(
            "the runtime role must not be the role that owns the schema, which could switch row level security off;"
            " give PTOLEMY_DATABASE_URL a role of its own"
        )


async def _runtime_role(connection: "asyncpg.Connection[Any]") -> str:
    """The role's name, quoted for SQL."""
    (role,) = await connection.fetch(
        "SELECT oid::regrole::text AS name, rolsuper OR rolbypassrls AS exempt FROM pg_roles"
        " WHERE rolname = current_user"
    )
    if role["exempt"]:
        raise Refused("the runtime role is a superuser or has BYPASSRLS, so row level security would not hold for it")
    return str(role["name"])


async def _due(connection: "asyncpg.Connection[Any]") -> list[Migration]:
    tables = {
        row[0] for row in await connection.fetch("SELECT tablename FROM pg_tables WHERE schemaname = current_schema")
    }
    applied = await connection.fetch("SELECT * FROM applied_migrations()") if LEDGER in tables else []
    return pending(migrations("postgres"), {row["name"]: row["sha256"] for row in applied}, tables)


async def _apply(connection: "asyncpg.Connection[Any]", due: list[Migration]) -> None:
    if await connection.fetchval("SELECT to_regclass($1) IS NULL", LEDGER):
        await connection.execute(_CREATE_LEDGER)
    for migration in due:
        await connection.execute(migration.sql)
        await connection.execute(f"INSERT INTO {LEDGER} VALUES ($1, $2)", migration.name, migration.sha256)


async def _grant(connection: "asyncpg.Connection[Any]", role: str) -> None:
    schema = await connection.fetchval("SELECT quote_ident(current_schema)")
    await connection.execute(
        f"GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA {schema} TO {role};"
        f"GRANT USAGE ON ALL SEQUENCES IN SCHEMA {schema} TO {role}"
    )


@asynccontextmanager
async def _connect(url: SecretStr | None) -> AsyncIterator["asyncpg.Connection[Any]"]:
    if url is None:
        raise Refused("set PTOLEMY_DATABASE_URL to the PostgreSQL URL of the runtime role")
    while True:
        try:
            connection = await asyncpg.connect(url.get_secret_value(), timeout=5)
            break
        except ValueError:
            raise Refused("a database URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/NAME") from None
        except FAILURES as error:
            # A wrong password is waited on too: the role may be about to be created.
            log.warning("waiting for the database: %s", type(error).__name__)
            await asyncio.sleep(1)
    try:
        yield connection
    finally:
        await connection.close()
