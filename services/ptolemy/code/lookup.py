"""Finds symbols by what a person or an agent calls them."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ptolemy.code.parsed import MAX_NAME
from ptolemy.code.plans import REPOSITORIES
from ptolemy.code.replies import Described, Symbols
from ptolemy.code.requests import Scope, SymbolQuery, Target, lies_in, short_name
from ptolemy.code.rows import FILE, SYMBOL_COLUMNS, Symbol
from ptolemy.database import Row, Transaction
from ptolemy.errors import Conflict, Invalid, NotFound

_CANDIDATES = 10
_SEPARATORS = re.compile(r"::?|/|(?<=\w)#")
_LAST = "\U0010ffff"
_SELECT = f"SELECT {SYMBOL_COLUMNS} FROM code_symbols"
_IN_SCOPE = "audience_id = ANY($1) AND repository = ANY($2)"
# The range is for the index, and "0" is the character after "/".
_AT_PLACE = "path >= $3 AND path < $3 || '0' AND (path = $3 OR path >= $3 || '/')"


@dataclass(frozen=True)
class View:
    """The visible repositories that a query is about."""

    tx: Transaction
    audiences: list[int]
    repositories: list[str]

    async def select(self, where: str, *args: object) -> list[Symbol]:
        """`where` starts at `$3`."""
        rows = await self.tx.fetch(f"{_SELECT} WHERE {_IN_SCOPE} AND {where}", self.audiences, self.repositories, *args)
        return list(map(Symbol._make, rows))  # type: ignore[arg-type]

    async def by_id(self, ids: Iterable[int]) -> dict[int, Symbol]:
        sql = f"{_SELECT} WHERE id = ANY($1) AND audience_id + 0 = ANY($2)"
        rows = await self.tx.fetch(sql, list(ids), self.audiences)
        return {row[0]: Symbol._make(row) for row in rows}  # type: ignore[arg-type]


def in_scope(scope: Scope, repositories: Sequence[Row]) -> list[Row]:
    """Those of the name that is asked for, or else those whose names end in it."""
    exact = [row for row in repositories if scope.repository in (None, row["name"])]
    return exact or [row for row in repositories if (scope.repository or "").lower() == short_name(row["name"])]


async def open_view(tx: Transaction, scope: Scope) -> View:
    rows = await tx.fetch(f"SELECT a.id, r.name {REPOSITORIES}")
    if not rows:
        raise NotFound("the project has no indexed code; index a source tree with `ptolemy ingest`", code="no_code")
    if not (chosen := in_scope(scope, rows)):
        names = ", ".join(sorted({row[1] for row in rows})[:_CANDIDATES])
        raise NotFound(f"the project has no repository {scope.repository}; it has {names}", code="unknown_repository")
    return View(tx, sorted({row[0] for row in chosen}), sorted({row[1] for row in chosen}))


async def search(view: View, query: SymbolQuery) -> Symbols:
    prefix = (query.prefix or "").casefold()
    if query.name:
        found = await _named(view, query.name, query.path)
        found = [each for each in found if query.kind in (None, each.kind) and each.folded.startswith(prefix)]
        found = found[query.offset :]
    else:
        where = "path >= $3" if not query.path else _AT_PLACE
        args: list[object] = [query.path, query.kind or FILE, query.limit + 1, query.offset]
        where += " AND kind = $4" if query.kind else " AND kind <> $4"
        if prefix:
            where = f"({where}) IS TRUE AND folded >= $7 AND folded < $8"
            args += [prefix, prefix + _LAST]
        order = "folded, path, line_start, id" if prefix else "path, line_start, id"
        found = await view.select(f"{where} ORDER BY {order} LIMIT $5 OFFSET $6", *args)
    if query.path and not found and not await view.select(f"{_AT_PLACE} LIMIT 1", query.path):
        raise nothing_at(query.path)
    shown = [Described.model_validate(each.shown()) for each in found[: query.limit]]
    return Symbols(symbols=shown, truncated=len(found) > query.limit)


def nothing_at(place: str) -> NotFound:
    return NotFound(f"no indexed file lies in {place}; paths start at the repository's root", code="unknown_file")


async def target(view: View, asked: Target) -> list[Symbol]:
    """The one symbol or file that is meant, with its overloads."""
    name = asked.symbol or asked.path
    if not name:
        raise Invalid("name a symbol, or the path of a file")
    found = await _named(view, name, asked.path if asked.symbol else "")
    if not asked.symbol:
        found = [each for each in found if each.kind == FILE]
    exact = [each for each in found if each.qualified == name]
    if exact and (exact[0].kind == FILE or len({each.file_id for each in found}) == 1):
        found = exact
    if not found:
        raise await _unknown(view, asked, name)
    distinct = list({(each.file_id, each.qualified): each for each in reversed(found)}.values())[::-1]
    if len(distinct) > 1:
        raise Conflict(
            f"{name} names {len(distinct):,} symbols; qualify it, or give a path or an id: {_listed(view, distinct)}",
            code="ambiguous_symbol",
        )
    return found


async def _named(view: View, name: str, place: str) -> list[Symbol]:
    """In reading order. Case counts only where it tells symbols apart."""
    if re.fullmatch("[0-7][0-9a-f]{15}", name) and (by_id := await view.by_id([int(name, 16)])):
        return list(by_id.values())
    dotted = _SEPARATORS.sub(".", name.removesuffix("()"))
    ends = {name, name.rpartition("/")[2], dotted.rpartition(".")[2]}
    rows = await view.select("folded = ANY($3)", [end.casefold() for end in ends])
    exact, loose = [], []
    for symbol in sorted((each for each in rows if lies_in(each.path, place)), key=lambda each: each.place):
        spellings = "\n".join(_spellings(symbol)) + "\n"
        if name in (symbol.name, symbol.qualified) or f".{dotted}\n" in spellings:
            exact.append(symbol)
        elif f".{dotted.casefold()}\n" in spellings.casefold():
            loose.append(symbol)
    return exact or loose


def _spellings(symbol: Symbol) -> list[str]:
    """With its file, its module or its package before it."""
    file = f".{symbol.path}".replace("/", ".")
    if symbol.kind == FILE:
        return [file]
    folder = f".{symbol.path.rpartition('/')[0]}".replace("/", ".")
    name = _SEPARATORS.sub(".", symbol.qualified)
    return [f"{start}.{name}" for start in (file, file.rpartition(".")[0], folder)]


async def _unknown(view: View, asked: Target, name: str) -> NotFound:
    if not asked.symbol:
        return NotFound(
            f"no indexed file has the path {name}; paths start at the repository's root", code="unknown_file"
        )
    last = _SEPARATORS.sub(".", name).rpartition(".")[2].casefold()
    sql = f"SELECT DISTINCT folded FROM code_symbols WHERE {_IN_SCOPE} AND folded >= $3 AND folded < $4"
    rows = await view.tx.fetch(
        f"{sql} ORDER BY folded LIMIT 2000", view.audiences, view.repositories, last[:3], last[:3] + _LAST
    )
    close = difflib.get_close_matches(last[:MAX_NAME], [row[0] for row in rows], cutoff=0.7)
    first = "folded = $3 ORDER BY path, line_start, id LIMIT 3"
    near = [symbol for folded in close for symbol in await view.select(first, folded)][:5]
    where, hint = asked.path and f" in {asked.path}", f"; similar: {_listed(view, near)}" if near else ""
    return NotFound(f"no indexed symbol{where} is named {name}{hint}", code="unknown_symbol")


def _listed(view: View, symbols: Sequence[Symbol]) -> str:
    def one(symbol: Symbol) -> str:
        repository = f"{symbol.repository}:" if len(view.repositories) > 1 else ""
        return f"{symbol.qualified} ({repository}{symbol.path}:{symbol.line_start}, id {symbol.id:016x})"

    more = f", and {len(symbols) - _CANDIDATES:,} more" if len(symbols) > _CANDIDATES else ""
    return ", ".join(map(one, symbols[:_CANDIDATES])) + more
