"""What the code index answers. Every list is bounded, and `truncated` says that something was left out."""

from datetime import datetime

from pydantic import BaseModel, Field

from ptolemy.access import Classification


class Totals(BaseModel):
    files: int = 0
    lines: int = 0
    symbols: int = 0
    relations: int = 0


class Synced(Totals):
    classification: Classification
    missing: list[str] = Field([], description="Files to upload first. Until there are none, nothing has changed.")
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    deleted: int = 0
    namesakes: list[str] = Field([], description="If the repository is new, the others whose names end as its does.")


class Staged(BaseModel):
    staged: int


class Repository(Totals):
    name: str
    classification: Classification
    changed_at: datetime


class Repositories(BaseModel):
    repositories: list[Repository]
    truncated: bool


class File(BaseModel):
    repository: str
    path: str


class Located(File):
    id: str
    kind: str
    name: str = Field(description="Qualified within its file, as `Store.save`.")
    line_start: int
    line_end: int


class Described(Located):
    signature: str
    doc: str


class Symbols(BaseModel):
    symbols: list[Described]
    truncated: bool


class Neighbour(Located):
    relation: str = Field(description="calls, inherits, overrides or imports.")
    line: int = Field(description="Where the one that depends on the other first names it.")


class Surroundings(BaseModel):
    symbol: Described
    members: list[Located]
    callers: list[Neighbour]
    callees: list[Neighbour]
    truncated: bool


class Reached(Located):
    depth: int
    relation: str
    through: str = Field(description="The symbol, one step nearer, that it depends on.")


class BlastRadius(BaseModel):
    target: Located
    affected: list[Reached] = Field(description="The nearest first.")
    symbols: int
    files: int
    tests: int
    deeper: bool = Field(description="More may depend on it than these counts, beyond the depth or the search's bound.")
    truncated: bool


class Tests(BaseModel):
    target: Located
    tests: list[Reached]
    total: int
    deeper: bool
    truncated: bool


class Step(BaseModel):
    path: str
    line: int = Field(description="Of the import of the next file.")


class Cycle(BaseModel):
    repository: str
    size: int = Field(description="How many files all reach each other.")
    files: list[str]
    example: list[Step] = Field(description="A shortest way round from one of them.")


class Cycles(BaseModel):
    cycles: list[Cycle]
    total: int
    truncated: bool


class CodeMap(BaseModel):
    map: str
    files: int
    files_shown: int
    truncated: bool


class Package(File):
    files: int
    lines: int
    depends_on: dict[str, int] = Field(description="Other packages, each with the number of imports of its files.")


class Hub(File):
    users: int = Field(description="How many files depend on it, tests aside.")


class Architecture(BaseModel):
    languages: dict[str, int] = Field(description="Lines, tests aside.")
    files: int
    test_files: int
    packages: list[Package]
    hubs: list[Hub]
    entry_points: list[File]
    cycles: list[Cycle]
    truncated: bool
