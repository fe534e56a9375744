"""Observations to and from their table."""

import json
from collections.abc import Iterable
from uuid import UUID

from ptolemy.database import Row, Transaction
from ptolemy.errors import NotFound
from ptolemy.memory.observation import Observation

_FIELDS = [name for name in Observation.model_fields if name not in ("project", "scope", "classification")]
_COLUMNS = [*_FIELDS, "fingerprint", "size"]
_SET = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS[1:])
_REPLACE = f"ON CONFLICT (id, tenant_id, workspace_id) DO UPDATE SET {_SET}"

# The outer join keeps a planner from walking the audiences, or the whole of one, to find a few ids.
SELECT = f"""
    SELECT {", ".join(f"o.{name}" for name in _FIELDS)}, a.project, a.classification, a.personal_to
    FROM observations o LEFT JOIN visible_audiences a ON a.id = o.audience_id
    WHERE coalesce(a.id, 0) > 0
"""


def observation(row: Row) -> Observation:
    fields = {name: row[name] for name in row.keys()}  # noqa: SIM118
    scope = "personal" if fields.pop("personal_to") else "project"
    return Observation.model_validate(fields | {"scope": scope, "tags": json.loads(fields["tags"])})


async def select(tx: Transaction, where: str, *args: object) -> list[Observation]:
    return [observation(row) for row in await tx.fetch(f"{SELECT} AND {where}", *args)]


async def by_id(tx: Transaction, id_: UUID) -> Observation:
    """In any status. A hidden observation gets the same reply as one that never was."""
    if found := await select(tx, "o.id = $1", str(id_)):
        return found[0]
    raise missing(id_)


async def living(tx: Transaction, id_: UUID) -> Observation:
    """In any status but deleted."""
    found = await by_id(tx, id_)
    if found.status == "deleted":
        raise missing(id_)
    return found


async def by_ids(tx: Transaction, ids: list[str]) -> list[Observation]:
    """In the order of `ids`."""
    found = {o.id: o for o in await select(tx, "o.id = ANY($1)", ids)}
    return [found[id_] for id_ in ids if id_ in found]


def missing(id_: UUID) -> NotFound:
    return NotFound(f"there is no observation {id_}")


async def put(tx: Transaction, observations: Iterable[Observation]) -> None:
    rows = [[json.dumps(o.tags) if name == "tags" else getattr(o, name) for name in _COLUMNS] for o in observations]
    await tx.insert("observations", ", ".join(_COLUMNS), rows, _REPLACE)
