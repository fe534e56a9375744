"""`ptolemy approvals`, `approve` and `reject`."""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import typer

from ptolemy.cli.options import Data, Json, Url
from ptolemy.cli.output import one_line, show
from ptolemy.errors import Forbidden

Id = Annotated[UUID, typer.Argument(metavar="ID", help="The request, as `ptolemy approvals` shows it.")]


def approvals(
    everything: Annotated[bool, typer.Option("--all", help="Also those that are answered or expired.")] = False,
    data: Data = None,
    url: Url = None,
    as_json: Json = False,
) -> None:
    """List what waits for approval, with each exact intent."""
    from ptolemy.cli.client import call

    found = call(lambda api: api.get("/api/approvals", state="all" if everything else "pending"), data, url)
    show(found, as_json, lambda _: [line for one in found for line in _lines(one)] or ["Nothing waits for approval."])


def approve(id: Id, data: Data = None, url: Url = None, as_json: Json = False) -> None:
    """Approve a request, with PTOLEMY_APPROVER_TOKEN."""
    _answer(f"/api/approvals/{id}/approve", data, url, as_json)


def reject(id: Id, data: Data = None, url: Url = None, as_json: Json = False) -> None:
    """Reject a request, or withdraw its approval."""
    _answer(f"/api/approvals/{id}/reject", data, url, as_json)


def _answer(path: str, data: Path | None, url: str | None, as_json: bool) -> None:
    from ptolemy.cli.client import call

    token = os.environ.get("PTOLEMY_APPROVER_TOKEN", "").strip()
    if not token and sys.stdin.isatty():
        token = typer.prompt("Approver's token", hide_input=True, err=True).strip()
    if not token:
        raise Forbidden("set PTOLEMY_APPROVER_TOKEN to an approver's own token")
    show(call(lambda api: api.post_as_approver(path, token), data, url), as_json, _lines)


def _lines(approval: Any) -> Iterator[str]:
    """Values are shown as JSON in ASCII, so that none can pose as another line or hide behind a look-alike."""
    by = f" by {approval['decided_by']}" if approval["decided_by"] else ""
    yield f"{approval['id']}  {approval['state']}{by}: {one_line(approval['reason'])}"
    about = {key: approval[key] for key in ("requested_by", "expires_at", "digest")}
    yield from (f"  {key}: {json.dumps(value)}" for key, value in (approval["intent"] | about).items() if value)
