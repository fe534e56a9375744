import pytest

from ptolemy.answer.chat import ChatRequest
from ptolemy.answer.sentences import sentences

RUNBOOK = """\
# Runbook

The **nightly export** starts at 02:00 UTC and writes to the [archive bucket](https://example.com/archive), unless the
operator has paused it. It takes about ten minutes. Lunch is at noon.

## Rollback

To roll back a release, run:

```sh
# the previous revision
helm rollback shop
```

## Settings

| Setting | Default | Meaning |
|---|---|---|
| `retries` | 3 | How often a failed upload is tried again. |
| `timeout` | 30s | How long a connection may idle. |

## Supported browsers

These browsers are supported:

- Firefox 128
- Safari 17
"""


@pytest.fixture
async def ask(answers_with, local, me):
    answers = answers_with(local.seams.waker)
    return lambda query: answers.chat(me, ChatRequest(query=query))


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "When does the nightly export start?",
            "The nightly export starts at 02:00 UTC and writes to the archive bucket, unless the operator has paused "
            "it. It takes about ten minutes. [1]",
        ),
        (
            "How do I roll back a release?",
            "To roll back a release, run:\n```\n# the previous revision\nhelm rollback shop\n```\n[1]",
        ),
        (
            "What is the default for retries?",
            "`retries` (Default: 3; Meaning: How often a failed upload is tried again) [1]",
        ),
        ("Which browsers are supported?", "These browsers are supported:\n- Firefox 128\n- Safari 17 [1]"),
    ],
)
async def test_markdown_is_quoted_as_readable_text(ask, save, question, answer):
    await save(RUNBOOK)
    assert (await ask(question)).answer == answer


async def test_a_turn_of_dialogue_keeps_its_speaker_and_loses_its_small_talk(ask, save):
    turn = "Rosa: Hey Theo! I bought a kayak last weekend. It is bright red. When did you buy your kayak?"
    await save(turn, author="Rosa", created_at="2024-05-08T10:00:00Z")
    reply = await ask("When did Rosa buy a kayak?")
    assert reply.answer == "Rosa: I bought a kayak last weekend. It is bright red. (written 2024-05-08) [1]"


async def test_a_note_about_something_alike_is_not_quoted(ask, save):
    ids = await save("The gateway listens on port 8443.", "The console listens on port 9000.", "Port 22 is closed.")
    assert (await ask("Which port does the gateway listen on?")).citations == ids[:1]


async def test_at_most_three_observations_are_cited(ask, save):
    await save(*(f"{name} is on call for payments." for name in ("Ada", "Bo", "Cy", "Di", "Ed")))
    reply = await ask("Who is on call for payments?")
    assert len(reply.citations) == 3
    assert [part[-3:] for part in reply.answer.split("\n\n")] == ["[1]", "[2]", "[3]"]


def test_abbreviations_versions_and_code_do_not_end_a_sentence():
    text = "Dr. Okafor ships v1.2 on Fridays, e.g. with `make. all`. Then she rests."
    assert [each.text for each in sentences(text)] == [text.removesuffix(" Then she rests."), "Then she rests."]


def test_a_file_saved_on_windows_gives_the_same_sentences():
    assert sentences("\ufeff" + RUNBOOK.replace("\n", "\r\n")) == sentences(RUNBOOK)


@pytest.mark.parametrize("question", ["Who owns on-call?", "When does Priya's rota change?"])
async def test_a_neighbouring_sentence_with_the_rest_of_the_question_is_quoted_too(ask, save, question):
    note = "The on-call rota changes every Monday. Priya owns the schedule."
    await save(f"Lunch is at noon. {note} Parking is free.")
    assert (await ask(question)).answer == f"{note} [1]"


SPANISH = [
    "Las copias de seguridad se hacen cada noche a las dos y se guardan durante 35 días.",
    "El servicio de facturación escucha en el puerto 8443.",
    "Marta es la responsable de las guardias.",
]
CHINESE = ["数据库每天凌晨两点备份，保留35天。", "计费服务监听8443端口。", "我们的缓存使用Redis。"]


@pytest.mark.parametrize(
    ("notes", "answered", "unanswered"),
    [
        (SPANISH, "¿Cuánto tiempo se guardan las copias?", "¿Cuál es el precio de la cena?"),
        (SPANISH, "copia", "cena"),
        (CHINESE, "备份保留多久？", "我们的老板是谁？"),
    ],
)
async def test_in_another_language_function_words_count_for_nothing(ask, save, notes, answered, unanswered):
    ids = await save(*notes)
    assert (await ask(answered)).citations[:1] == ids[:1]
    assert (await ask(unanswered)).gave_up
