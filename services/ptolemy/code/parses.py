"""Parsed files as they are kept: first staged by an upload, then in use once a sync names them."""

import json
import zlib
from collections.abc import Iterable
from datetime import datetime, timedelta

from pydantic_core import to_json

from ptolemy.code.parsed import Binding, Import, ParsedFile, Reference, Symbol
from ptolemy.code.rows import Home
from ptolemy.database import Transaction
from ptolemy.errors import TooLarge

MAX_SIZE = 128 * 2**20
"""Of one repository's parsed files as JSON. Resolving holds them all in memory."""
KEPT_FOR = timedelta(days=1)
"""How long an upload waits for its sync."""
OURS = "audience_id = $1 AND repository = $2"
_UNUSED = """NOT EXISTS (SELECT 1 FROM code_files f WHERE f.audience_id = $1 AND f.repository = $2
    AND f.id = code_parses.file_id AND f.digest = code_parses.digest)"""


def digest(parser: str, content_hash: str) -> str:
    return f"{parser}:{content_hash}"


def pack(files: Iterable[ParsedFile]) -> list[tuple[ParsedFile, int, bytes]]:
    texts = ((file, to_json(file)) for file in files)
    return [(file, len(text), zlib.compress(text, 1)) for file, text in texts]


def unpack(packed: bytes) -> ParsedFile:
    """It was checked on its way in."""
    fields = json.loads(zlib.decompress(packed))
    for name, kind in (("symbols", Symbol), ("imports", Import), ("references", Reference), ("bindings", Binding)):
        fields[name] = [tuple.__new__(kind, row) for row in fields[name]]
    return ParsedFile(**fields)


def check_size(size: int) -> None:
    if size > MAX_SIZE:
        raise TooLarge(
            f"the repository's parsed files are larger than the limit of {MAX_SIZE >> 20} MiB; "
            "ignore its generated code, or index its folders under names of their own"
        )


async def stage(
    tx: Transaction, home: Home, audience: int, parser: str, packed: Iterable[tuple[ParsedFile, int, bytes]]
) -> None:
    now = await tx.now()
    await drop_abandoned(tx, audience, home.repository)
    await tx.insert(
        "code_parses",
        "file_id, digest, audience_id, repository, size, staged_at, parsed",
        [
            (home.file_id(file.path), digest(parser, file.hash), audience, home.repository, size, now, blob)
            for file, size, blob in packed
        ],
        "ON CONFLICT DO NOTHING",
    )
    (held,) = await tx.fetch(f"SELECT coalesce(sum(size), 0) FROM code_parses WHERE {OURS}", audience, home.repository)
    if (excess := held[0] - 2 * MAX_SIZE) > 0:  # a new parser stages every file beside its old version
        await _drop_oldest(tx, audience, home.repository, excess)


async def _drop_oldest(tx: Transaction, audience: int, repository: str, excess: int) -> None:
    """What a refused sync left behind must not block the next. One that counted on these sends them again."""
    sql = f"SELECT staged_at, size FROM code_parses WHERE {OURS} AND {_UNUSED} ORDER BY staged_at"
    for row in await tx.fetch(sql, audience, repository):
        if (excess := excess - row[1]) <= 0:
            await _drop_unused(tx, audience, repository, row[0])
            return


async def drop_abandoned(tx: Transaction, audience: int, repository: str) -> None:
    await _drop_unused(tx, audience, repository, await tx.now() - KEPT_FOR)


async def _drop_unused(tx: Transaction, audience: int, repository: str, until: datetime) -> None:
    await tx.execute(
        f"DELETE FROM code_parses WHERE {OURS} AND staged_at <= $3 AND {_UNUSED}", audience, repository, until
    )
