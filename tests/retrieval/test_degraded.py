from tests.retrieval.embedders import Smaller, Unreachable
from tests.retrieval.replies import ids, status
from tests.support.memory import listed, save, search


async def test_a_failing_embedder_lowers_confidence_and_says_so(client, restarted, embedder, project):
    note = await save(client, project, "The spare key is under the narwhal.")
    healthy = await search(client, project, "spare key narwhal")
    reply = await search(await restarted(Unreachable(embedder)), project, "spare key narwhal")
    assert ids(reply) == [note["id"]]
    assert (reply["retrieval"]["degraded"], status(reply, "dense")) == (["dense_unavailable"], "failed")
    assert 0 < reply["confidence"] < healthy["confidence"]


async def test_a_save_outlives_a_failing_embedder(client, restarted, embedder, project):
    await save(client, project, "Lunch is at noon.")
    note = await save(await restarted(Unreachable(embedder)), project, "The spare key is under the narwhal.")
    assert ids(await search(client, project, "narwhal"))[0] == note["id"]
    assert len(await listed(client, project)) == 2


async def test_an_embedder_of_another_size_keeps_every_save_findable(client, restarted, embedder, project):
    old = await save(client, project, "The spare key is under the narwhal.")
    changed = await restarted(Smaller(embedder))
    new = await save(changed, project, "The wombat guards the gate.")
    for question, note in [("narwhal", old), ("wombat", new)]:
        reply = await search(changed, project, question)
        assert ids(reply)[0] == note["id"]
        assert reply["retrieval"]["degraded"] == ["dense_unavailable"]


async def test_a_new_project_has_the_whole_of_a_new_embedder(restarted, embedder, project):
    changed = await restarted(Smaller(embedder))
    note = await save(changed, project, "Our feline sleeps on the radiator.")
    reply = await search(changed, project, "cat nap")
    assert (ids(reply), reply["retrieval"]["degraded"]) == ([note["id"]], [])
