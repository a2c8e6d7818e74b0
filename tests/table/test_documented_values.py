"""The tables of examples in the page on fields are true."""

import re

import pytest

from tests.support.programs import ROOT
from tests.support.queries import cell_of


def examples_under(heading):
    section = (ROOT / "docs/fields.md").read_text().partition(f"### {heading}\n")[2]
    rows = re.findall(r"^\| `(.+)` \| (.+) \|$", section.partition("\n#")[0], re.M)
    assert rows
    return rows


@pytest.mark.parametrize(
    ("function", "text", "meaning"),
    [
        (function, *row)
        for function, heading in (("number", "Numbers"), ("date", "Dates"), ("choice", "Choices"))
        for row in examples_under(heading)
    ],
)
def test_a_text_counts_as_the_page_says(function, text, meaning):
    cell = cell_of(f"Value: {text}", f"{function}(Value)")
    assert ("empty" if cell is None else str(cell)) == meaning
