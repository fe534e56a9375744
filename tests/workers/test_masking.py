from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from ptolemy.workers.masking import Mask

SECRET = "s3cr3t/s3cr3t+value"


@given(st.lists(st.sampled_from([SECRET, "s3cr", "plain ", "\n", "é"]), max_size=12), st.sets(st.integers(0, 200)))
def test_a_stream_is_masked_the_same_however_it_is_cut(parts, cuts):
    mask, text, shown, held = Mask([SECRET]), "".join(parts), "", ""
    for start, end in pairwise([0, *sorted(cuts), None]):
        piece, held = mask.split(held + text[start:end])
        shown += piece
    assert shown + held == text.replace(SECRET, "***")


def test_the_usual_encodings_and_each_line_of_a_secret_are_hidden():
    mask = Mask([SECRET, "first-line-of-key\r\nsecond-line-of-key\n", "postgres://app:p%40ssword1@db/shop"])
    assert mask("s3cr3t%2Fs3cr3t%2Bvalue second-line-of-key p@ssword1") == "*** *** ***"


def test_a_short_secret_does_not_spoil_the_words_around_it():
    assert Mask(["test", "1", ""])("pytest test_a: password=test, 1 failed") == "pytest test_a: password=***, 1 failed"
