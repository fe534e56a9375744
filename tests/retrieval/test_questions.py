"""Reading a question or a note: its times, names and identifiers, whatever the text."""

import subprocess
import sys
from datetime import date

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ptolemy.retrieval import names, query
from ptolemy.retrieval.languages import without_function_words
from ptolemy.retrieval.periods import cues, periods
from ptolemy.retrieval.terms import terms

TODAY = date(2024, 3, 13)
PIECES = "may Sept feb ſep aprİl in of last past thİs week year today 29 31st 0 2023 2024-02-30 ٢ 20٢٤ A.B x_y a/b.c `"
texts = st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=6), max_size=12).map(" ".join)


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("on 3 March 2023", "2023-03-03", "2023-03-03"),
        ("March 3rd, 2023", "2023-03-03", "2023-03-03"),
        ("the 1st of Sept 2021", "2021-09-01", "2021-09-01"),
        ("2023-05-08", "2023-05-08", "2023-05-08"),
        ("in February 2024", "2024-02-01", "2024-02-29"),
        ("during 2022?", "2022-01-01", "2022-12-31"),
        ("yesterday", "2024-03-12", "2024-03-12"),
        ("last week", "2024-03-04", "2024-03-10"),
        ("last month", "2024-02-01", "2024-02-29"),
        ("this year", "2024-01-01", "2024-03-13"),
    ],
)
def test_a_time_is_read_as_people_write_it(words, first, last):
    assert [(str(period.first), str(period.last)) for period in periods(words, TODAY)] == [(first, last)]


@pytest.mark.parametrize("words", ["may I ask Jan", "PAY-2023", "v1.2023", "port 8080", "30 February", "march on"])
def test_what_only_looks_like_a_time_is_none(words):
    assert periods(words, TODAY) == []


@given(texts, st.dates())
@example("in ſep", TODAY)
@example("thİs week", TODAY)
@example("in aprİl 3ſt", TODAY)
def test_any_text_gives_sound_periods(text, day):
    for period in periods(text, TODAY):
        assert period.first <= period.last
        assert 0 <= period.closeness(day) <= period.closeness(period.first) <= 1
        assert not period.cues or set(period.cues) & set(cues(period.first))


@given(texts)
def test_names_are_never_blank_and_lie_among_their_own_spans(text):
    for name in names.names(text) | names.titles(text):
        assert name.strip()
        assert name in names.spans(name)


@given(texts)
def test_a_question_has_distinct_terms_led_by_its_identifiers(text):
    read = query.read(text)
    assert len(set(read.terms)) == len(read.terms)
    assert read.terms[: len(read.identifiers)] == read.identifiers
    assert set(terms(without_function_words(text))) <= set(read.terms)


READ_REPETITIVE_TEXT = """
import resource
from ptolemy.retrieval import chunking, names, query, terms, tiers

resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for unit in ["a", "A", " ", "A.", "A ", "a/", "a_", "1", "1.", "`", "Aa of ", "of ", "-", "\\n", "数", "may ", "aA"]:
    tiers.is_broad(query.read((unit * 8192)[:8191] + "!"))
    for passage in set(chunking.passages("A" + unit * (2**20 // len(unit)))):
        terms.terms(passage), names.names(passage)
    # Far past the limit on a question, where a quadratic pattern would run for hours.
    long = "A" + unit * (2**18 // len(unit)) + "!"
    query.periods(long, None), names.names(long), names.titles(long[:512])
"""


@pytest.mark.slow
def test_repetitive_text_is_read_to_the_end():
    assert subprocess.run([sys.executable, "-c", READ_REPETITIVE_TEXT]).returncode == 0


@pytest.mark.parametrize(
    ("question", "telling"),
    [
        ("¿En qué puerto escucha la API?", "puerto escucha API"),
        ("Quel est le port de la passerelle ?", "port passerelle"),
        ("Wo ist die Datenbank?", "Datenbank"),
        ("我们的目的是什么？", "目的"),
        ("Who is the son of Oscar de la Hoya?", "son Oscar de la Hoya"),
        ("python del dir un-set os.path", "python del dir un-set os.path"),
        ("de la", "de la"),
    ],
)
def test_only_a_question_in_another_language_loses_its_function_words(question, telling):
    assert set(query.read(question).terms) == set(terms(telling))
