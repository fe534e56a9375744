import asyncio
import base64
from contextlib import suppress

from ptolemy.errors import Upstream
from ptolemy.workers import journal as journal_module
from tests.support.memory import listed, url
from tests.support.workers import at, new_worker, secrets_of

PYTEST_LOG = """\
tests/test_orders.py ..F
>       assert attempts == 3
E       assert 1 == 3
=========================== short test summary info ============================
\x1b[31mFAILED\x1b[0m tests/test_orders.py::test_retries_a_timeout - assert 1 == 3
========================= 1 failed, 2 passed in 0.31s ==========================
"""
RED = "Stage 2 exited with 1 on this change together with main. That was attempt 3 of 3."


def failed(worker, log=PYTEST_LOG, message=RED):
    return at(worker, "Failed", reason="Stage2Failed", message=message, log=log, attempt=3)


async def written(journal, *workers):
    for worker in workers:
        await journal.record(worker)
    await journal.flush()


async def test_chat_says_why_a_worker_failed_and_mixes_up_no_two(journal, api, project):
    retry, tax, logo, cache = (new_worker(n, project=project) for n in ("add-retry", "fix-tax", "new-logo", "cache-2"))
    await written(
        journal,
        failed(retry),
        failed(tax, "CONFLICT: billing/tax.py\n", "It conflicts with main in billing/tax.py."),
        failed(cache, None, "Stage 1 was stopped after 30m (timeouts.stage1)."),
        at(logo, "Merged", reason="Merged", merge_commit="a1b2c3d4e5f6" * 3),
    )
    ids = {each["title"].split()[1]: each["id"] for each in await listed(api, project)}
    for question, name, words in [
        ("Why did add-retry fail?", "add-retry", ["Stage 2 exited with 1", "test_retries_a_timeout"]),
        ("why did the fix-tax change fail", "fix-tax", ["conflicts with main in billing/tax.py"]),
        ("Why did Worker cache-2 fail?", "cache-2", ["stopped after 30m"]),
        ("Was new-logo merged?", "new-logo", ["merged into main"]),
    ]:
        reply = (await api.post("/chat", json={"project_id": project, "query": question})).json()
        assert reply["citations"] == [ids[name]], reply["answer"]
        assert all(word in reply["answer"] for word in words), reply["answer"]


async def test_only_a_finished_worker_has_an_outcome(journal, api, project):
    queued, done = new_worker(project=project), new_worker("no-stage-2", project=project, stage2=None)
    await written(journal, at(queued, "Stage1Passed"), at(done, "Stage1Passed"))
    assert [each["title"] for each in await listed(api, project)] == ["Worker no-stage-2 passed Stage 1"]


async def test_a_restart_neither_repeats_an_outcome_nor_brings_back_a_deleted_one(new_journal, runtime, api, project):
    worker = failed(new_worker(project=project))

    async def save_and_die(*args):
        await runtime.memory.save(*args)
        raise Upstream("killed")

    with suppress(Upstream):
        await written(new_journal(save=save_and_die), worker)
    await written(new_journal(), worker)
    [outcome] = await listed(api, project)
    assert outcome["revision"] == 1

    await api.delete(url(outcome))
    await written(new_journal(), worker)
    assert await listed(api, project) == []


async def test_an_outcome_is_saved_after_a_fault_even_if_its_worker_is_gone(
    new_journal, runtime, api, project, monkeypatch
):
    monkeypatch.setattr(journal_module, "RETRY", 0.01)
    faults, saved = [Upstream("down")], asyncio.Event()

    async def save(*args):
        if faults:
            raise faults.pop()
        await runtime.memory.save(*args)
        saved.set()

    journal, worker = new_journal(save=save), failed(new_worker(project=project))
    async with journal.running():
        await journal.record(worker)
        await journal.forget(worker.uid)
        await asyncio.wait_for(saved.wait(), 60)
    assert len(await listed(api, project)) == 1


async def test_nothing_reaches_a_project_that_the_namespace_is_not_granted(journal, api, project):
    strays = new_worker(project=f"{project}-other"), new_worker(namespace="elsewhere", project=project)
    await written(journal, *map(failed, strays))
    assert await listed(api, project) == await listed(api, f"{project}-other") == []
    for stray in strays:
        assert (await api.get(f"/api/workers/{stray.namespace}/{stray.name}")).json()["project"] is None


async def test_no_secret_of_the_environment_is_in_an_outcome(new_journal, api, project):
    held, token, password = "held-in-a-secret-77", "tok_written_out_88", "pw-in-a-url-99"
    env = [{"name": "API_TOKEN", "value": token}, {"name": "MODE", "value": "staging"}]
    service = {"name": "db", "image": "db", "env": [{"name": "URL", "value": f"postgres://u:{password}@localhost/x"}]}
    stage1 = {"command": ["true"], "services": [service]}
    worker = new_worker(project=project, env=env, stage1=stage1, task={"command": ["agent", "--key", token]})
    encoded = base64.b64encode(held.encode()).decode()
    log = f"{held[5:]} cut\nstaging {held} {encoded}\nValueError: bad {token} or {password}\n"
    await written(new_journal(secrets_of(held + "\n")), failed(worker, log, f"It printed {held}."))
    [outcome] = await listed(api, project)
    assert "staging" in outcome["content"] and "ValueError: bad *** or ***" in outcome["content"]
    assert not any(secret in str(outcome) for secret in (held[5:], encoded, token, password))


async def test_output_is_left_out_when_the_secrets_cannot_be_read(new_journal, api, project):
    async def unreadable(worker):
        raise Upstream("the API server is away")

    journal, worker = new_journal(unreadable), new_worker(project=project)
    await journal.log(worker, "stage1", "hunter2-hunter2\n")
    await written(journal, failed(worker, "hunter2-hunter2\n"))
    log = await api.get(f"/api/workers/team/{worker.name}/log")
    assert "withheld" in log.text and "Stage 2 exited" in str(await listed(api, project))
    assert "hunter2" not in log.text + str(await listed(api, project)) + await journal.masked(worker, "hunter2")
