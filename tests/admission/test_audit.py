import asyncio
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from ptolemy.access import Role, owner
from ptolemy.admission.audit import MOST_REFUSALS, Audit, AuditQuery
from ptolemy.admission.events import Event
from ptolemy.admission.tickets import Usage
from ptolemy.errors import Forbidden, Upstream
from ptolemy.settings import Settings
from ptolemy.settings.admission import AuditSettings
from tests.support.memory import member, save
from tests.support.serving import TOKEN, open_runtime

OWNER = owner("owner", "test")


@pytest.fixture
def audit(runtime):
    return runtime.admission.audit


async def events(audit, reader=OWNER, **query):
    return (await audit.page(reader, AuditQuery(limit=500, **query))).events


async def test_a_chat_is_recorded_without_any_of_its_words(client, project):
    await save(client, project, "The zebra gateway listens on port 8443.")
    await client.post("/chat", json={"query": "Which port has the zebra gateway?", "project_id": project})
    reply = await client.get("/api/audit", params={"project": project})
    (event,) = reply.json()["events"]
    assert (event["action"], event["outcome"], event["auth_method"]) == ("chat", "completed", "static_bearer")
    assert not any(text in reply.text for text in ("zebra", "gateway", TOKEN))


@pytest.mark.parametrize(
    ("error", "ending"),
    [
        (Upstream("secret", code="brain_waking"), ("failed", "brain_waking")),
        (ValueError("secret"), ("failed", "internal")),
        (asyncio.CancelledError(), ("cancelled", None)),
        (Forbidden("secret"), ("denied", "forbidden")),
    ],
)
async def test_every_ending_is_recorded_with_its_tokens(runtime, audit, ana, project, error, ending):
    with pytest.raises(type(error)):
        async with runtime.admission.admit(ana, "chat", project) as ticket:
            await ticket.authorize("brain/default")
            ticket.charge(Usage(7, 2))
            ticket.charge(Usage(3, 1))
            raise error
    last, first = await events(audit, request_id=ticket.id)
    assert (first.outcome, first.model) == ("authorized", "brain/default")
    assert (last.outcome, last.code, last.prompt_tokens, last.completion_tokens) == (*ending, 10, 3)


@pytest.mark.parametrize("asked", [{"project": "other"}, {"role": Role.admin}, {"subject": "bob"}])
async def test_a_missing_right_is_refused_and_recorded(runtime, audit, ana, project, asked):
    with pytest.raises(Forbidden):
        async with runtime.admission.admit(ana, "chat", **{"project": project} | asked):
            pytest.fail("admitted")
    assert [event.outcome for event in await events(audit, principal_id=ana.id)] == ["denied"]


async def test_a_flood_of_refusals_is_counted_in_few_rows(runtime, audit, ana):
    for n in range(2000):
        with suppress(Forbidden):
            async with runtime.admission.admit(ana, "chat", f"guess-{n // 2}"):
                pass
    found = await events(audit, principal_id=ana.id)
    assert (len(found), sum(event.occurrences for event in found)) == (MOST_REFUSALS + 1, 2000)


async def test_only_admins_read_and_only_their_projects(audit, ana, project):
    await audit.commit(*(Event.of(ana, "chat", where, "completed") for where in (project, "other", None)))
    admin = member("admin", project, role=Role.admin)
    assert [event.project for event in await events(audit, admin)] == [project]
    assert await events(audit, member("admin", role=Role.admin)) == []
    assert len(await events(audit, principal_id=ana.id)) == 3
    for reader, query in ((ana, {}), (admin, {"project": "other"})):
        with pytest.raises(Forbidden):
            await events(audit, reader, **query)
    assert [event.outcome for event in await events(audit, principal_id=ana.id, action="audit.read")] == ["denied"]


async def test_pages_repeat_nothing_and_skip_nothing(client, audit, ana, project):
    now = datetime.now(UTC)
    written = [Event.of(ana, "chat", project, "completed", at=now - timedelta(hours=n // 3)) for n in range(9)]
    await audit.commit(*written)
    seen, params = [], {"project": project, "limit": 2, "since": (now - timedelta(hours=1)).isoformat()}
    while params.get("cursor", "") is not None:
        page = (await client.get("/api/audit", params=params)).json()
        seen += [event["id"] for event in page["events"]]
        params["cursor"] = page["next_cursor"]
    assert seen == [event.id for event in sorted(written[:6], key=lambda event: (event.at, event.id), reverse=True)]


@pytest.mark.parametrize(
    "params",
    [{"cursor": "x"}, {"outcome": "fine"}, {"since": "now"}, {"request_id": "1"}, {"until": "0001-01-01T00:00+05:00"}],
)
async def test_a_bad_filter_is_refused(client, params):
    assert (await client.get("/api/audit", params=params)).status_code == 400


async def test_events_cannot_be_changed_and_go_only_with_age(database, audit, ana, project):
    now = datetime.now(UTC)
    await audit.commit(
        *(Event.of(ana, "chat", project, "completed", at=now - timedelta(days)) for days in (29, 60, 91))
    )
    async with database.write(OWNER) as tx:
        assert await tx.execute("UPDATE audit_events SET outcome = 'x'") == 0
        assert await tx.execute("DELETE FROM audit_events WHERE at > $1", now - timedelta(50)) == 0
    await audit.prune()
    assert [(now - event.at).days for event in await events(audit, project=project)] == [29, 60]


async def test_events_wait_out_a_failing_store_and_are_written_at_shutdown(database, audit, ana, project, monkeypatch):
    async def fails(*events):
        raise Upstream("down")

    own = Audit(database, AuditSettings())
    own.note(Event.of(ana, "chat", project, "completed"))
    with monkeypatch.context() as patch, pytest.raises(Upstream):
        patch.setattr(own, "commit", fails)
        await own.flush()
    await own.aclose()
    assert len(await events(audit, project=project)) == 1


async def test_postgresql_itself_hides_events(postgres, ana, project):
    async with open_runtime(Settings(token=TOKEN, database=postgres.new_database())) as runtime:
        await runtime.admission.audit.commit(Event.of(ana, "chat", project, "completed"))
        for reader, count in ((ana, 0), (member("a", "other", role=Role.admin), 0), (OWNER, 1)):
            async with runtime.seams.database.read(reader) as tx:
                assert len(await tx.fetch("SELECT id FROM audit_events")) == count
        with pytest.raises(Upstream):
            async with runtime.seams.database.write(OWNER) as tx:
                await tx.execute("TRUNCATE audit_events")
