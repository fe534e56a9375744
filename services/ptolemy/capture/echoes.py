"""Keeps memory from hearing its own answers as news, which would multiply facts and revive superseded ones."""

import asyncio
import re

from ptolemy.access import Principal
from ptolemy.answer.canonical import GAVE_UP
from ptolemy.answer.check.support import supporting
from ptolemy.answer.sentences import sentences
from ptolemy.capture import meaning, records
from ptolemy.capture.turn import Turn
from ptolemy.database import Database
from ptolemy.memory.audiences import VISIBLE
from ptolemy.retrieval.search import Search

_CITATION = re.compile(r"(?<=\s)\[\d{1,2}\](?=\s|$)")
_QUERY_CHARS = 2000
_HITS = 16


async def news(database: Database, search: Search, principal: Principal, project: str, turn: Turn) -> str:
    """The turn's text, less what memory holds or once held. A person who repeats a fact is reinforcing it."""
    if turn.content.strip() == GAVE_UP:
        return ""
    if turn.role == "user" and not _CITATION.search(turn.content):
        return turn.content
    text = _CITATION.sub("\n\n", turn.content)
    said = sentences(text, turn.author)
    gists = await asyncio.to_thread(lambda: [meaning.gist(each.text) for each in said])
    async with database.read(principal) as tx:
        sql = f"""SELECT c.gist FROM {records.JOINED}
            WHERE c.audience_id {VISIBLE} AND c.gist = ANY($1) AND o.status IN ('active', 'superseded')"""
        known = {row[0] for row in await tx.fetch(sql, gists)}
    hits = (await search.find(principal, project, text[:_QUERY_CHARS], _HITS)).hits
    held = [(sentences(hit.passage, hit.author), hit.title or "", meaning.keys(hit.passage)) for hit in hits]

    def is_held(claim: str) -> bool:
        words = meaning.keys(claim)
        near = ((passage, title) for passage, title, keys in held if 2 * len(words & keys) >= len(words))
        return any(supporting(claim, passage, title) for passage, title in near)

    unknown = [each for each, gist in zip(said, gists, strict=True) if gist not in known]
    new = await asyncio.to_thread(lambda: [each for each in unknown if not is_held(each.text)])
    return turn.content if new == said else meaning.written(new)
