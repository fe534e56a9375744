"""What a manifest asks of a repository, given what is stored now."""

import json
from dataclasses import dataclass

from ptolemy.access import CLASSIFICATIONS, Classification, Principal
from ptolemy.code import parses
from ptolemy.code.parses import OURS
from ptolemy.code.replies import Totals
from ptolemy.code.requests import Destination, Manifest, check_count, short_name
from ptolemy.code.rows import Home, hashed
from ptolemy.code.versions import resolver_version
from ptolemy.database import Row, Transaction
from ptolemy.errors import Forbidden, Invalid
from ptolemy.memory import audiences

REPOSITORIES = "FROM visible_audiences a JOIN code_repositories r ON r.audience_id = a.id"


@dataclass(frozen=True)
class Plan:
    home: Home
    audience: int | None
    before: dict[str, str]
    """The digest of each path."""
    after: dict[str, str]
    missing: list[str]
    leaving: list[int]
    """The audiences that held the repository before it was given this classification."""
    stored: tuple[int, str]
    """The repository's revision and digest."""
    totals: Totals

    @property
    def digest(self) -> str:
        return f"{hashed(json.dumps([resolver_version(), sorted(self.after.items())])):x}"

    @property
    def changes_nothing(self) -> bool:
        return not self.leaving and (self.digest == self.stored[1] or not (self.before or self.after))


async def settle(tx: Transaction, principal: Principal, asked: Destination) -> tuple[Home, list[Row]]:
    """Where the repository is to lie, and each visible one of its name."""
    found = list(await tx.fetch(f"SELECT a.classification, r.* {REPOSITORIES} WHERE r.name = $1", asked.repository))
    highest: Classification = max((row[0] for row in found), key=CLASSIFICATIONS.index, default="internal")
    classification = asked.classification or highest
    if not principal.is_cleared_for(classification):
        raise Forbidden(f"the caller is not cleared to write {classification} code")
    return Home(asked.project, classification, asked.repository), found


async def make(tx: Transaction, principal: Principal, manifest: Manifest) -> Plan:
    home, found = await settle(tx, principal, manifest)
    audience = await audiences.find(tx, home.audience)
    own = next((row for row in found if row["audience_id"] == audience), None)
    leaving = sorted(row["audience_id"] for row in found if row is not own) if manifest.classification else []
    if leaving and "" not in manifest.within:
        raise Invalid("a repository has one classification; to change it, sync the whole repository")

    ours = (audience, home.repository)
    before = {row[0]: row[1] for row in await tx.fetch(f"SELECT path, digest FROM code_files WHERE {OURS}", *ours)}
    places = set(manifest.within)
    after = {
        path: digest for path, digest in before.items() if path in manifest.files or places.isdisjoint(_places_of(path))
    }
    after |= {path: parses.digest(manifest.parser, hash_) for path, hash_ in manifest.files.items() if hash_}
    check_count(len(after))

    missing = []
    if after != before:
        rows = await tx.fetch(f"SELECT file_id, digest, size FROM code_parses WHERE {OURS}", *ours)
        sizes = {(row[0], row[1]): row[2] for row in rows}
        wanted = {path: sizes.get((home.file_id(path), digest), 0) for path, digest in after.items()}
        parses.check_size(sum(wanted.values()))
        missing = sorted(path for path, size in wanted.items() if not size)
    stored = (own["revision"], own["digest"]) if own else (0, "")
    totals = Totals(**{name: own[name] for name in Totals.model_fields}) if own else Totals()
    return Plan(home, audience, before, after, missing, leaving, stored, totals)


async def namesakes(tx: Transaction, name: str) -> list[str]:
    """A fork, or a checkout that has moved or gained a remote, lies beside its original. Only a person can tell."""
    others = {row[0] for row in await tx.fetch(f"SELECT r.name {REPOSITORIES}")} - {name}
    return sorted(other for other in others if short_name(other) == short_name(name))


def _places_of(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts) + 1)]
