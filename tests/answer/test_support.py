from pathlib import Path

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st

from ptolemy.answer.check.support import supporting
from ptolemy.answer.sentences import sentences

CASES = yaml.safe_load(Path(__file__).with_name("claims.yaml").read_bytes())
KEEP = [pytest.param(case, claim, id=claim) for case in CASES for claim in case["keep"]]
DROP = [
    pytest.param(case, claim, id=f"{fault}: {claim}")
    for case in CASES
    for fault, claims in case["drop"].items()
    for claim in claims
]


def supported(claim, text, author=None, title="", **_):
    return bool(supporting(claim, sentences(text, author), title))


@pytest.mark.parametrize(("case", "claim"), KEEP)
def test_a_faithful_paraphrase_is_kept(case, claim):
    assert supported(claim, **case)


@pytest.mark.parametrize(("case", "claim"), DROP)
def test_a_false_claim_is_dropped(case, claim):
    assert not supported(claim, **case)


@pytest.mark.parametrize("claim", ["", "...", "Yes.", "It is.", "The relay is fast.},{", "The relay is fast. [2]"])
def test_an_empty_or_garbled_claim_is_dropped(claim):
    assert not supported(claim, "The relay is fast.")


def test_a_pronoun_may_not_be_moved_to_another_subject():
    text = "The relay is new. The proxy is old. It listens on port 80."
    assert supported("The proxy is old. It listens on port 80.", text)
    assert not supported("The relay is new. It listens on port 80.", text)


def test_a_claim_may_name_the_kind_of_thing_that_was_asked_for():
    text = sentences("We chose CockroachDB for the ledger.")
    claim = "We chose the CockroachDB database for the ledger."
    assert supporting(claim, text, question="Which database holds the ledger?")
    assert not supporting(claim, text, question="Who chose it?")


def test_a_speaker_is_not_given_the_words_of_someone_they_report():
    assert supported("Pia says that the soup is cold.", "Pia: The soup is cold.", "Pia")
    assert not supported("Pia says that the soup is cold.", "Pia: Ed said the soup is cold.", "Pia")
    assert not supported("Ed says that the soup is cold.", "Pia: The soup is cold.", "Pia")


def test_only_the_noun_that_defines_a_subject_may_stand_for_it():
    claim = "Orlin was founded in 1841."
    assert supported(claim, "Orlin is a small town. The town was founded in 1841.")
    assert not supported(claim, "Orlin is a town near a mine. The mine was founded in 1841.")


def test_an_identifier_may_be_called_a_kind_of_thing_unless_the_text_calls_it_another():
    assert supported("The `owner` column is indexed.", "`owner` is indexed.")
    assert not supported("The `owner` column is indexed.", "The `owner` table is indexed.")


@given(st.lists(st.from_regex("z[aeiou]k[aou]z", fullmatch=True), min_size=3, max_size=8, unique=True), st.data())
def test_in_an_unknown_language_no_lone_word_may_be_left_out(words, data):
    at = data.draw(st.integers(0, len(words) - 1))
    assert supported(" ".join(words), " ".join(words) + ".")
    assert not supported(" ".join(words[:at] + words[at + 1 :]), " ".join(words) + ".")


@given(st.integers(0, 10**6), st.integers(0, 10**6), st.sampled_from(["days", "MB", "workers", "ms"]))
def test_no_other_number_passes(true, false, unit):
    assume(true != false)
    text = f"The queue is limited to {true:,} {unit} in production."
    assert supported(f"In production the queue is limited to {true} {unit}.", text)
    assert not supported(f"In production the queue is limited to {false} {unit}.", text)


PIECES = (
    "the not and , ( 's my it twenty two 5 % < over chose instead of by was Ada ran may to if . ? | # - ``` \n é 東 ²"
)
SOUP = st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join) | st.text(max_size=40)


@given(SOUP, SOUP)
def test_whatever_the_text_a_new_word_never_passes(claim, text):
    found = sentences(text, "Ada")
    assert set(supporting(claim, found)) <= set(found)
    assert not supporting(f"{claim} zyzzogeton", found)
