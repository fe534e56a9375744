"""What the OpenAPI document cannot learn from a route's signature: the bearer, the failures, and a stream's items."""

from collections.abc import Collection, Mapping
from types import GenericAlias
from typing import Any

from ptolemy.http.parameters import is_strict
from ptolemy.http.problems import ErrorReply

Responses = dict[int | str, dict[str, Any]]
_EVENTS = "text/event-stream"
_FAILURES = {
    "400": "The request is not valid. The message names the field or the parameter.",
    "401": "The bearer is missing or unknown.",
    "403": "The caller lacks the role, the project or the clearance, or the policy denies it.",
    "404": "There is none, or the caller may not see it.",
    "413": "The body, or a text in it, is past its limit.",
    "4XX": "404 for an unknown name, 409 for a conflict with the present state, 413 past a limit, 429 over a quota.",
    "5XX": "502 when a Brain, the embedder or the store failed. 503 while it is not ready.",
}
_BEARER = {
    "type": "http",
    "scheme": "bearer",
    "description": "The owner's token or a caller's. Local mode without a token needs none on loopback.",
}
FAILS: Responses = {"4XX": {"model": ErrorReply}}
"""For every route. It also keeps FastAPI from promising a 422, which is never sent."""


def events(named: Mapping[str, object]) -> Responses:
    """For a route's `responses`: the model of each event's data, by the event's name. "" is an event without one."""
    return _stream(_EVENTS, {**named, "error": ErrorReply})


def lines(media_type: str, *models: object) -> Responses:
    """For a route's `responses`: what a line of JSON can be."""
    return _stream(media_type, {str(n): model for n, model in enumerate((*models, ErrorReply))})


def _stream(media_type: str, named: Mapping[str, object]) -> Responses:
    """FastAPI names the schemas only of the models that it is shown, so they travel as the model of a mock response."""
    return {"default": {"model": GenericAlias(tuple, tuple(named.values())), "x-stream": [media_type, *named]}}


def complete(document: dict[str, Any], public: Collection[str]) -> dict[str, Any]:
    error = {"application/json": {"schema": {"$ref": f"#/components/schemas/{ErrorReply.__name__}"}}}
    failures = {status: {"description": text, "content": error} for status, text in _FAILURES.items()}
    document.setdefault("components", {}).update(securitySchemes={"bearer": _BEARER}, responses=failures)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            responses = operation["responses"]
            del responses["4XX"]
            if stream := responses.pop("default", None):
                _describe_stream(responses["200"]["content"], stream)
            operation["security"] = [] if path in public else [{"bearer": []}]
            if path not in public:
                responses |= {
                    status: {"$ref": f"#/components/responses/{status}"} for status in _fails(path, operation)
                }
    return document


def _fails(path: str, operation: Mapping[str, Any]) -> list[str]:
    has_body = "requestBody" in operation
    applies = {"400": has_body or is_strict(path) or "parameters" in operation, "404": "{" in path, "413": has_body}
    return [status for status in _FAILURES if applies.get(status, True)]


def _describe_stream(content: dict[str, Any], stream: Mapping[str, Any]) -> None:
    media_type, *names = stream["x-stream"]
    (shown,) = stream["content"].values()
    items = shown["schema"]["prefixItems"]
    if media_type == _EVENTS:
        items = [_event(name, schema) for name, schema in zip(names, items, strict=True)]
    content[media_type] = {"itemSchema": {"anyOf": items}}


def _event(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    data: dict[str, Any] = {"type": "string", "contentMediaType": "application/json", "contentSchema": schema}
    if not name:  # OpenAI's form, whose last data is no JSON
        return {"type": "object", "required": ["data"], "properties": {"data": {"anyOf": [data, {"const": "[DONE]"}]}}}
    return {"type": "object", "required": ["event", "data"], "properties": {"event": {"const": name}, "data": data}}
