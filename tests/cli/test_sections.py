"""How a document is cut into sections."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ptolemy.documents.files import decode
from ptolemy.documents.sections import markdown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("intro\n# A\none\n## B\ntwo\n# C\nthree", {(): "intro", ("A",): "one", ("A", "B"): "two", ("C",): "three"}),
        ("# A\n\n## B\ntext", {("A", "B"): "text"}),
        (
            "## Deploys freeze on Fridays\n## B\ntext",
            {("Deploys freeze on Fridays",): "Deploys freeze on Fridays", ("B",): "text"},
        ),
        ("# A\n```sh\n# a comment\n```", {("A",): "```sh\n# a comment\n```"}),
        ("# A\n> # quoted", {("A",): "> # quoted"}),
        ("Title\n=====\ntext", {("Title",): "text"}),
        ("# The `max_age` of [a *cache*](x.md) &amp; more #\ntext", {("The max_age of a cache & more",): "text"}),
        ("---\nowner: ada\n---\n# A\ntext", {(): "---\nowner: ada\n---", ("A",): "text"}),
        ("# A\none\u2028two\x0cthree\n# B\ntext", {("A",): "one\u2028two\x0cthree", ("B",): "text"}),
        (" \n\n", {}),
    ],
    ids=[
        "nested",
        "bare parent",
        "bare leaf",
        "fence",
        "quote",
        "setext",
        "markup",
        "front matter",
        "separators",
        "blank",
    ],
)
def test_each_heading_starts_a_section(text, expected):
    assert {section.headings: section.text for section in markdown(text)} == expected


LINES = st.lists(
    st.sampled_from(["# {}", "### {}", "{} é 猫", "", "```", "---", "===", "> {}", "- {}", "    {}", "k: {}"])
)


@settings(derandomize=True, deadline=None)
@given(LINES, st.sampled_from(["\r\n", "\r"]))
def test_no_word_is_lost_and_the_way_a_file_was_saved_changes_nothing(shapes, newline):
    lines = [shape.format(f"word{number}x") for number, shape in enumerate(shapes)]

    sections = markdown("\n".join(lines))

    kept = " ".join(" ".join([*section.headings, section.text]) for section in sections)
    assert all(f"word{number}x" in kept for number, shape in enumerate(shapes) if "{}" in shape)
    assert markdown(decode(newline.join(lines).encode("utf-8-sig"))) == sections
