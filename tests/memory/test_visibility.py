from uuid import UUID

import pytest

from ptolemy.access import Role
from ptolemy.errors import Forbidden, NotFound
from ptolemy.memory import listing
from tests.support.memory import member, save_as

HIDDEN = {
    "personal": {"scope": "personal"},
    "confidential": {"classification": "confidential"},
    "restricted": {"classification": "restricted"},
}


@pytest.mark.parametrize("how", HIDDEN)
async def test_a_hidden_note_changes_nothing_that_another_caller_sees(runtime, project, how):
    ana, bo = member("ana", project, clearance="restricted"), member("bo", project)
    await save_as(runtime, bo, project, "Zephyr is the build server")
    await save_as(runtime, bo, project, "Lunch is at noon")

    async def view():
        page = await runtime.memory.page(bo, listing.Query())
        return page, await runtime.search.find(bo, project, "Zephyr merger", 10)

    before = await view()
    secret = await save_as(runtime, ana, project, "Zephyr is the merger's name", topic_key="zephyr", **HIDDEN[how])
    assert await view() == before
    assert (await runtime.search.find(ana, project, "Zephyr merger", 10)).hits[0].id == secret.id
    for call in (runtime.memory.get, runtime.memory.delete):
        with pytest.raises(NotFound):
            await call(bo, UUID(secret.id))
    assert (await save_as(runtime, bo, project, secret.content, topic_key="zephyr")).id != secret.id


async def test_a_project_needs_a_grant(runtime, project):
    note = await save_as(runtime, member("ana", project), project, "Zephyr")
    stranger = member("bo", "elsewhere", role=Role.admin)
    with pytest.raises(Forbidden):
        await runtime.search.find(stranger, project, "Zephyr", 10)
    with pytest.raises(Forbidden):
        await save_as(runtime, stranger, project, "Mine")
    with pytest.raises(NotFound):
        await runtime.memory.get(stranger, UUID(note.id))


@pytest.mark.parametrize(
    ("role", "fields"),
    [(Role.viewer, {}), (Role.member, {"classification": "confidential"}), (Role.member, {"subject_id": "ana"})],
)
async def test_a_write_beyond_the_callers_rights_is_refused(runtime, project, role, fields):
    with pytest.raises(Forbidden):
        await save_as(runtime, member("bo", project, role=role), project, "x", **fields)
