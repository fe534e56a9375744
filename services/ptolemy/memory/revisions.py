"""What an observation said before. A revision stays in the audience that it was written for."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import BaseModel, Field, TypeAdapter

from ptolemy.database import Transaction
from ptolemy.memory.audiences import VISIBLE
from ptolemy.memory.observation import Observation
from ptolemy.memory.paging import Cursors, Paged, fitting

_CURSORS: Cursors[int] = Cursors(TypeAdapter(Annotated[int, Field(ge=1, lt=2**31)]))
_OF_ONE = f"FROM revisions WHERE observation_id = $1 AND audience_id {VISIBLE}"


class History(BaseModel):
    revisions: list[Observation]
    next_cursor: str | None


async def keep(tx: Transaction, observations: Iterable[Observation]) -> None:
    rows = [(o.id, o.revision, o.audience_id, o.subject_id, o.size, o.model_dump_json()) for o in observations]
    await tx.insert("revisions", "observation_id, revision, audience_id, subject_id, size, observation", rows)


async def page(tx: Transaction, current: Observation, query: Paged) -> History:
    before = _CURSORS.read(query.cursor) if query.cursor else current.revision
    next_ones = f"{_OF_ONE} AND revision < $2 ORDER BY revision DESC LIMIT $3"
    found = await tx.fetch(f"SELECT revision, size {next_ones}", current.id, before, query.limit + 1)
    shown = fitting(found, query.limit)
    texts = await tx.fetch(f"SELECT observation {next_ones}", current.id, before, len(shown))
    return History(
        revisions=[Observation.model_validate_json(row[0]) for row in texts],
        next_cursor=_CURSORS.write(shown[-1][0]) if len(found) > len(shown) else None,
    )


async def subjects(tx: Transaction, current: Observation) -> set[str]:
    """Everyone whose observation it has been: a save under its topic key makes it the saver's."""
    return {current.subject_id, *(row[0] for row in await tx.fetch(f"SELECT subject_id {_OF_ONE}", current.id))}
