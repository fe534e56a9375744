"""The gate, the validators and the prompt, which need no database."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ptolemy.answer.sentences import sentences
from ptolemy.capture import meaning, prompt
from ptolemy.capture.gate import refusal
from ptolemy.capture.taxonomy import PREDICATES
from ptolemy.capture.validators import Accepted, validate


@pytest.mark.parametrize(
    "text",
    [
        "my password is swordfish",
        "The password for the staging db is Tr0ub4dor, by the way",
        "I changed the password to hunter2",
        "my password is swordfish and the host is db1",
        "the passphrase is correct horse battery staple",
        "DB_PASSWORD=abc123",
        "PGPASSWORD=letmein psql",
        '{"apiKey": "a1b2c3d4e5"}',
        "AWS_SECRET_ACCESS_KEY = wJalrXUtnFEMI",
        "password:\r\n  hunter2",
        "log in with --password hunter2",
        "The API key is 9f8e7d6c5b4a",
        "the PIN is 4821",
        "ｐａｓｓword: hunter2",
        "use postgresql://app:s3cret@db/shop",
        "Authorization: Bearer abc123def456ghi789",
        "key " + "AKIA" + "A" * 16,
        "ghp_" + "a1" * 18,
        "sk-proj-" + "a1" * 18,
        "-----BEGIN OPENSSH " + "PRIVATE KEY-----",
    ],
)
def test_a_secret_is_stopped(text):
    assert refusal(text) == "secret"


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in Vault.",
        "The password is required.",
        "Passwords are hashed with argon2.",
        "The token is valid for 15 minutes.",
        "The token limit is 8192.",
        "max_tokens: 4096",
        "Set password: ${DB_PASSWORD} in the chart.",
        "We pin numpy to 2.1.",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b broke the build.",
        "Hi, billing listens on 81.",
        "I like rain",
        "計費服務使用 Redis",
    ],
)
def test_talk_about_secrets_and_plain_facts_pass(text):
    assert refusal(text) is None


@pytest.mark.parametrize("text", ["Hello!", "good morning, how are you?", "ok thanks", "👍"])
def test_small_talk_is_skipped(text):
    assert refusal(text) == "greeting"


def test_the_grammar_and_the_prompt_hold_the_whole_taxonomy():
    fact = prompt.schema(1)["properties"]["facts"]["items"]["properties"]
    assert fact["fact_predicate"]["enum"] == list(PREDICATES)
    assert all(predicate in prompt.INSTRUCTIONS for predicate in PREDICATES)


def test_a_changed_prompt_takes_a_new_version():
    made = meaning.digest(prompt.INSTRUCTIONS, prompt.EXAMPLES, prompt.schema(1))
    assert (prompt.VERSION, made) == ("extract_v1", "8ae1b20e472dd06238f803aa5d64b72a")


@given(
    st.sampled_from(["We do not use MySQL", "Billing never runs on Windows", "The cache is not stored in Redis"]),
    st.lists(st.booleans(), min_size=7, max_size=7),
)
def test_no_trimming_of_a_denial_is_accepted_without_its_negation(text, keep):
    words = [word for word, kept in zip(text.split(), keep, strict=False) if kept and word not in ("not", "never")]
    atom = {"content": " ".join(words), "perspective": "factual", "fact_subject": "x", "fact_predicate": "uses"}
    verdict = validate(atom, sentences(text))
    assert not isinstance(verdict, Accepted) or verdict.atom.content == text
