"""A server with rows of every kind."""

import pytest

from tests.http.site import Site
from tests.isolation.world import World, serving_workers
from tests.support.serving import TOKEN, open_runtime

APPROVER = "an-approvers-own-token"
AUDIENCES = [("atlas", "public", ""), ("atlas", "restricted", "")]


@pytest.fixture(scope="module")
async def site(new_settings):
    async with open_runtime(new_settings()) as runtime, serving_workers(runtime, TOKEN) as client:
        (approvers := runtime.settings.data / "approvers").mkdir()
        (approvers / "cy").write_text(APPROVER)
        client.headers["Ptolemy-Approver"] = APPROVER
        ids = (await World(runtime, lambda audience: audience[0] == "atlas").fill(0, AUDIENCES)).ids
        names = {kind: id_ for (kind, _, _), id_ in reversed(ids.items())}
        names |= {"other": ids["note", (AUDIENCES[0],), 2], "project": "atlas", "subject": "ana", "scope": "project"}
        names |= {"classification": "public", "question": "What calls the Mail Relay and send_mail()?"}
        names.setdefault("approval", names["note"])
        yield Site(client, (await client.get("/openapi.json")).json(), names)
