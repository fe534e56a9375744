"""What the model may ask for. The grammar binds it to these shapes, and its reply is checked against them anyway."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from ptolemy.answer.prompt import object_of
from ptolemy.text import Text


class Refusal(Exception):
    """The action was not carried out. Its text goes back to the model as the result."""


class _Action(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Read(_Action):
    action: Literal["read"]
    path: Text
    line: int = 1


class Search(_Action):
    action: Literal["search"]
    text: Text


class Edit(_Action):
    action: Literal["edit"]
    path: Text
    old: Text
    new: Text


class Run(_Action):
    action: Literal["run"]
    command: Text


class Recall(_Action):
    action: Literal["recall"]
    query: Text


class Finish(_Action):
    action: Literal["finish"]
    summary: Text


Action = Read | Search | Edit | Run | Recall | Finish
ACTION: TypeAdapter[Action] = TypeAdapter(Annotated[Action, Field(discriminator="action")])


def _text(most: int) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, "maxLength": most}


# llama.cpp unrolls a length limit into rules and refuses a long one, so only the reply's tokens bound the long fields.
_FIELDS: dict[str, dict[str, dict[str, Any]]] = {
    "read": {"path": _text(300), "line": {"type": "integer", "minimum": 1, "maximum": 9_999_999}},
    "search": {"text": _text(200)},
    "edit": {"path": _text(300), "old": {"type": "string"}, "new": {"type": "string"}},
    "run": {"command": {"type": "string"}},
    "recall": {"query": _text(200)},
    "finish": {"summary": _text(400)},
}


def schema(without: Iterable[str] = ()) -> dict[str, Any]:
    names = [name for name in _FIELDS if name not in without]
    return {"anyOf": [object_of(action={"const": name}, **_FIELDS[name]) for name in names]}
