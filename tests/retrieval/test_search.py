import pytest

from tests.support.memory import found, save, save_all, search

NOTES = [
    "Invoices are generated on the first day of each month.",
    "Our feline sleeps on the radiator all afternoon.",
    "The gateway answers ERR_QUOTA_4471 when a tenant is throttled.",
    "The gateway answers ERR_QUOTA_4472 when the quota error repeats for a tenant.",
    "Retries live in src/billing/retry_policy.py.",
    "The billing retry policy is described in the source docs.",
    "parseInvoice raises when totals differ.",
    "数据库每天凌晨三点备份。",
    "前端使用深色主题。",
    "Le café de la crèche ferme à midi.",
    "База данных копируется ночью.",
]


@pytest.fixture(scope="module")
async def notes(client):
    return {note["id"]: note["content"] for note in await save_all(client, "search-notes", NOTES)}


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("when do we generate an invoice", 0),
        ("where does the cat nap?", 1),
        ("ERR_QUOTA_4471", 2),
        ("what does err_quota_4472 mean", 3),
        ("src/billing/retry_policy.py", 4),
        ("retry_policy.py", 4),
        ("parse invoice", 6),
        ("数据库什么时候备份", 7),
        ("cafe creche", 9),
        ("база данных", 10),
    ],
)
async def test_the_right_note_is_first(client, notes, question, best):
    assert notes[(await found(client, "search-notes", question))[0]] == NOTES[best]


async def test_results_are_best_first_and_the_trace_holds_no_content(client, notes):
    reply = await search(client, "search-notes", "gateway quota", limit=4)
    scores = [hit["score"] for hit in reply["results"]]
    assert len(scores) == 4
    assert scores == sorted(scores, reverse=True)
    assert "gateway" not in str(reply["retrieval"])
    assert {"lexical", "dense"} <= {stage["name"] for stage in reply["retrieval"]["stages"] if stage["status"] == "ok"}


@pytest.mark.parametrize("question", ["what is it", "???", "🙂"])
async def test_a_question_without_terms_is_still_answered(client, notes, question):
    assert set(await found(client, "search-notes", question)) <= notes.keys()


async def test_the_end_of_a_long_text_is_found_once(client, project):
    filler = "\n\n".join(f"Paragraph {n} describes the weather in region {n}. " * 8 for n in range(30))
    long = await save(client, project, f"{filler}\n\nThe spare key is under the narwhal.")
    await save(client, project, "A short note about keys.")
    results = (await search(client, project, "narwhal weather spare key"))["results"]
    assert [hit["id"] for hit in results].count(long["id"]) == 1
    assert results[0]["id"] == long["id"]
    assert "narwhal" in results[0]["snippet"]


async def test_an_empty_project_has_no_results(client, project):
    reply = await search(client, project, "anything")
    assert (reply["results"], reply["confidence"]) == ([], 0)
