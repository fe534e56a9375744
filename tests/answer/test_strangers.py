"""A question about a name that no note holds gives up, however like it the notes on other names are."""

import pytest

from ptolemy.access import owner
from ptolemy.answer.chat import ChatRequest
from ptolemy.memory.observation import Draft

NOTES = [
    "Backups in the region eu-west-1 are kept for 35 days.",
    "Backups in the region us-east-2 are kept for 14 days.",
    "The Atlas service listens on port 8443 in Frankfurt.",
    "The billing service is deployed every Tuesday by the platform team.",
    "Ticket PAY-4312 was fixed by raising the connection pool size.",
    "Issue 871 was closed as a duplicate of an older report.",
    "Version 2.4.1 of the mobile app added offline mode and dark mode.",
    "The upgrade to PostgreSQL 16 needs two hours of downtime.",
    "The EMEA sales team is led by Maria Lindqvist.",
    "Project Falcon ships its first public beta in March.",
    "The orders-api deployment runs with three replicas and autoscaling.",
    "The setting max_batch_rows limits the size of an import.",
    "Error E4012 means that the disk is full.",
    "Sessions expire after 30 minutes.",
    "Ingrid reviews all schema changes.",
    "The service level objective for checkout is 99.9% availability.",
]
STRANGE = [
    "How long are backups kept in the region ap-south-1?",
    "How long are backups kept in the region eu-west-2?",
    "ap-south-1: how many days are backups in the region kept?",
    "Which port does the Zephyr service listen on?",
    "Which port does the Zephyr Service listen on in Frankfurt?",
    "Which port does the Atlas service listen on in Mumbai?",
    "Which service listens on port 9999?",
    "How was ticket PAY-4313 fixed?",
    "Was ticket OPS-4312 fixed by raising the connection pool size?",
    "Why was issue 872 closed as a duplicate?",
    "Why was #87 closed as a duplicate?",
    "What did version 2.5.0 of the mobile app add?",
    "What did v4.1 of the mobile app add?",
    "How much downtime does the upgrade to PostgreSQL 17 need?",
    "How much downtime does the upgrade to MySQL need?",
    "Who leads the APAC sales team?",
    "Which sales team is led by Marta?",
    "Which sales team is led by Maria Gomez?",
    "When does Project Osprey ship its first public beta?",
    "How many replicas does the search-api deployment run with?",
    "Does the setting max_batch_bytes limit the size of an import?",
    "Give me an overview of Zephyr",
]
FAMILIAR = {
    "How long are backups kept in EU-WEST-1?": "35 days",
    "How long are backups kept in us-east?": "14 days",
    "Which port does the Atlas service listen on in Frankfut?": "8443",
    "Which port does the Altas service listen on?": "8443",
    "Which port does Atlas or Zephyr listen on?": "8443",
    "Does the Atlas service listen on port 9000?": "8443",
    "Quick question. Remind me, which port does the Atlas service listen on?": "8443",
    "Which Port Does The Atlas Service Usually Listen On?": "8443",
    "Is the billing service deployed on Fridays in October?": "Tuesday",
    "Is the billing service deployed before 10am on 3 Sept 2026?": "Tuesday",
    "How was pay-4312 fixed?": "pool",
    "Why was #871 closed?": "duplicate",
    "What did v2.4 of the mobile app add?": "offline",
    "How much downtime does the Postgres upgrade need?": "two hours",
    "What does maxBatchRows limit?": "import",
    "What does error E4012 mean on web-17?": "disk",
    "Job nightly_sync_7 died with E4012. What does the error mean?": "disk",
    "After how many minutes do sessions expire, by their TTL?": "30 minutes",
    "Does Ingrid Larsen review schema changes?": "Ingrid",
    "What is the availability SLO for checkout?": "99.9",
    "What did Priya say about rotating the signing keys?": "quarter",
    "How often are signing keys rotated in Keyring?": "quarter",
}


@pytest.fixture(scope="module")
async def ask(local):
    me, project = owner("me", "none"), "strangers"
    signed = Draft(project=project, content="Signing keys are rotated every quarter.", author="priya", title="Keyring")
    await local.memory.save(me, [signed, *(Draft(project=project, content=text) for text in NOTES)])
    return lambda query: local.answers.chat(me, ChatRequest(query=query, project_id=project))


@pytest.mark.parametrize("question", STRANGE)
async def test_a_name_that_no_note_holds_gives_up(ask, question):
    assert (await ask(question)).citations == []


@pytest.mark.parametrize(("question", "fact"), FAMILIAR.items())
async def test_another_way_to_write_a_name_or_a_capital_that_is_no_name_is_answered(ask, question, fact):
    assert fact in (await ask(question)).answer
