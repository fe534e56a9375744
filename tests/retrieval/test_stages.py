"""Each stage on a question that needs it, and what is lost when it is switched off."""

import json

import pytest

from ptolemy.retrieval.results import STAGES
from tests.retrieval.embedders import BagOfWords, Recording
from tests.retrieval.replies import ids, score, status
from tests.support.memory import found, save, save_all, search, url

CHATTER = [
    "The printer on the second floor is out of toner.",
    "Invoices are generated on the first day of each month.",
    "Our feline sleeps on the radiator all afternoon.",
    "The warehouse closes early in winter.",
    "The kubeconfig is rotated by the provisioner.",
]


@pytest.fixture(scope="module")
async def chatter(client):
    return await save_all(client, "chatter", CHATTER)


@pytest.mark.parametrize("stage", STAGES)
async def test_a_stage_that_is_off_says_so_and_the_rest_still_answer(restarted, chatter, stage):
    reply = await search(await restarted(**{stage: False}), "chatter", "when are invoices generated")
    assert ids(reply)[0] == chatter[1]["id"]
    assert [each["name"] for each in reply["retrieval"]["stages"] if each["status"] == "disabled"] == [stage]
    assert reply["retrieval"]["degraded"] == []


async def test_a_paraphrase_needs_the_dense_stage(client, restarted, chatter):
    assert (await found(client, "chatter", "where does the cat nap"))[0] == chatter[2]["id"]
    assert await found(await restarted(dense=False), "chatter", "where does the cat nap") == []


@pytest.mark.parametrize(
    ("template", "exact", "near"),
    [
        ("The import failed with {} last night.", "E1042", ["E1024", "E10420", "E104", "E1043"]),
        ("{} tracks the flaky checkout test.", "PAY-1287", ["PAY-1278", "PAY-128", "OPS-1287", "PAY-12870"]),
        ("The limit is set in {}.", "src/api/limits.py", ["src/api/limit.py", "src/web/limits.py", "api/limits.go"]),
        ("Call {} to load the profile.", "getUserById", ["getUserByName", "getUsersById", "get_user_by_id"]),
        ("Set {} before a restart.", "MAX_RETRY_COUNT", ["MAX_RETRY", "MIN_RETRY_COUNT", "MAX_RETRY_COUNT_HARD"]),
        ("The leak came in with {}.", "2.14.3", ["2.14.30", "2.3.14", "2.14", "12.14.3"]),
        ("Commit {} broke the build.", "9f3c2ab", ["9f3c2ac", "9f3c2ba", "3c9f2ab"]),
    ],
)
async def test_an_exact_identifier_is_first_among_near_misses(client, project, template, exact, near):
    aside = f"Among many other things, the weekly meeting touched on {exact}, on holidays and on the new office."
    wanted, *_ = await save_all(client, project, [aside, *map(template.format, near)])
    for question in (exact, f"what about {exact}?", template.format(exact)):
        assert (await found(client, project, question))[0] == wanted["id"], question


async def test_a_reply_is_found_by_the_question_before_it(client, restarted, project):
    turns = ["Morning!", "Where shall we hold the offsite this year?", "Lisbon, I think. Everyone liked it.", "Bye."]
    session = [{"content": text, "session_id": "s", "author": ["ana", "bo"][n % 2]} for n, text in enumerate(turns)]
    others = ["The budget is set once a year.", "Hold the door for deliveries.", "The yearly review is held online."]
    reply = (await save_all(client, project, [*session, *others, *CHATTER]))[2]
    question = "where will the offsite be held this year"
    with_context = await search(client, project, question, limit=2)
    assert reply["id"] in ids(with_context)
    assert with_context["retrieval"]["tier"] == "semantic_hybrid"
    assert reply["id"] not in await found(await restarted(session=False), project, question, limit=2)


async def test_the_author_who_is_named_comes_first(client, restarted, project):
    editors = {"Marta": "Vim", "Jonas": "Emacs", "Priya": "Helix"}
    notes = [{"author": author, "content": f"I prefer {editor} as my editor."} for author, editor in editors.items()]
    without = await restarted(cues=False)
    for note in await save_all(client, project, notes):
        question = f"which editor does {note['author']} prefer"
        reply = await search(client, project, question)
        assert ids(reply)[0] == note["id"]
        assert score(reply, note) > score(await search(without, project, question), note)


async def test_the_time_that_is_named_comes_first(client, restarted, project):
    days = {"on 3 March 2024": "2024-03-03", "in June 2024": "2024-06-20", "in 2022": "2022-09-09"}
    notes = [{"content": "We released the app.", "created_at": f"{day}T12:00:00Z"} for day in days.values()]
    saved, without = await save_all(client, project, notes), await restarted(cues=False)
    questions = [f"what did we release {words}" for words in days]
    assert [(await found(client, project, each))[0] for each in questions] == [note["id"] for note in saved]
    assert len({(await found(without, project, each))[0] for each in questions}) == 1


async def test_a_second_hop_is_reached_through_a_name(client, restarted, project):
    people = ["Tomas Reyl", "Anke Brod", "Sunil Varo", "Mei Okada", "Lars Fenn", "Ida Prowse"]
    first, second, *_ = await save_all(
        client,
        project,
        [
            {"title": "Harbour Lights", "content": "Harbour Lights is a 1987 film directed by Odile Marchetti."},
            {"title": "Odile Marchetti", "content": "Odile Marchetti grew up in Trieste, her birthplace."},
            *({"title": name, "content": f"{name} is a film director who was born in a city."} for name in people),
        ],
    )
    question = "In which city was the director of Harbour Lights born?"
    reply = await search(client, project, question, limit=2)
    assert set(ids(reply)) == {first["id"], second["id"]}
    assert (reply["retrieval"]["tier"], status(reply, "graph_ppr")) == ("multi_hop_graph", "ok")
    assert second["id"] not in await found(await restarted(graph_ppr=False), project, question, limit=2)


async def test_a_typo_is_respelt_once(restarted, embedder, chatter):
    recording = Recording(embedder)
    reply = await search(await restarted(recording), "chatter", "warehuose wintr prnter")
    assert reply["retrieval"]["refinement_count"] == 1
    assert len(recording.texts) == 2
    assert recording.texts[1].startswith("warehouse winter")
    assert ids(reply)[0] == chatter[3]["id"]

    without = await search(await restarted(crag=False), "chatter", "warehuose wintr prnter")
    assert without["retrieval"]["refinement_count"] == 0
    assert without["confidence"] < reply["confidence"]


@pytest.mark.parametrize("question", ["is the painter out", "where is Winfer", "E_WAREHUOSE", "quantum entanglement"])
async def test_a_real_word_a_name_or_an_identifier_is_not_respelt(client, chatter, question):
    assert (await search(client, "chatter", question))["retrieval"]["refinement_count"] == 0


async def test_importance_orders_a_near_tie_and_no_more(client, restarted, project):
    important = await save(client, project, "The standup is at nine.", importance=0.9)
    await save(client, project, "Parking is free.", importance=1)
    newer = await save(client, project, "The standup is at nine.", importance=0.3, topic_key="standup")
    assert (await found(client, project, "standup"))[:2] == [important["id"], newer["id"]]
    assert (await found(await restarted(importance=False), project, "standup"))[:2] == [newer["id"], important["id"]]


@pytest.mark.slow
async def test_one_long_document_does_not_crowd_out_the_others(restarted, embedder, project):
    client = await restarted(BagOfWords(embedder))
    manual = "\n\n".join(f"Step {n} of the backup rotation checks the backup tapes. " * 30 for n in range(120))
    short = [f"Office {n} mentioned a backup once, among parking, lunch and the weather." for n in range(6)]
    saved = await save_all(client, project, [manual, *short])
    assert sorted(await found(client, project, "backup rotation tapes")) == sorted(note["id"] for note in saved)


async def test_confidence_tells_an_answer_from_a_stranger(client, chatter):
    assert (await search(client, "chatter", "when are invoices generated"))["confidence"] > 0.7
    assert (await search(client, "chatter", "who won the football league"))["confidence"] < 0.2


@pytest.mark.parametrize("question", ["kubeconfig provisioner", "warehuose", "give me an overview", "printer in 2024"])
async def test_the_trace_holds_only_fixed_words_and_counts(client, chatter, question):
    trace = (await search(client, "chatter", question))["retrieval"]
    assert trace.keys() == {"tier", "stages", "refinement_count", "degraded"}
    written = json.dumps(trace).lower()
    words = {word for text in [question, *CHATTER] for word in text.lower().strip(".").split() if len(word) > 4}
    assert not [secret for secret in [*words, *(note["id"] for note in chatter)] if secret in written]


async def test_a_title_that_says_project_does_not_answer_for_the_whole(client, project):
    await save_all(client, project, [*CHATTER, {"title": "The project switcher", "content": "It sits in the top bar."}])
    assert (await search(client, project, "what is this project about?"))["retrieval"]["tier"] == "architectural_global"


async def test_a_revision_embeds_only_the_passages_that_changed(restarted, embedder, project):
    client = await restarted(recording := Recording(embedder))
    parts = [" ".join([sentence] * 30) for sentence in CHATTER[:3]]
    note = await save(client, project, "\n\n".join(parts), title="Notes", topic_key="k")
    before = await search(client, project, "where does the cat nap")

    recording.texts.clear()
    assert (await client.put(url(note), json={"tags": ["x"], "classification": "public"})).status_code == 200
    assert recording.texts == []
    after = await search(client, project, "where does the cat nap")
    assert after["confidence"] == pytest.approx(before["confidence"], abs=0.01)

    recording.texts.clear()
    changed = "\n\n".join(parts).replace("toner", "paper")
    await save(client, project, changed, title="Notes", topic_key="k", classification="public")
    assert ["paper" in text for text in recording.texts] == [True]
