"""`extract(X, "PATTERN")`, the user's own rule."""

import pytest

from batch_reader.service import InvalidRequest
from batch_reader.service.text import patterns
from tests.support.queries import cell_of, cells_of, meeting, table_of

REPLIES = ["I make it 3 or so.", "First I make it 1, then I make it 12.", "No idea."]
MADE = r'extract(report, "make it (\d+)")'


def test_it_stands_wherever_a_column_can():
    assert cells_of(REPLIES, MADE) == ["3", "12", None]
    assert meeting(f"{MADE} > 5 or {MADE} = 3", REPLIES) == [0, 1]
    assert meeting(f"{MADE} != 3", REPLIES) == [1]
    assert table_of(REPLIES, columns=f"sum({MADE}) as All").rows == [[3, 15]]
    assert table_of(REPLIES, sort=f"-{MADE}").positions == (1, 0, 2)
    assert table_of(REPLIES, group_by=MADE).missing == {MADE: 1}
    assert cells_of([*REPLIES, "N: 7"], f"number(N|{MADE})") == [3, 12, None, 7]


@pytest.mark.parametrize(
    "theirs", [f"baseline.{MADE}", MADE.replace("report", "baseline.report"), "baseline.N"]
)
def test_it_is_compared_with_a_baseline(theirs):
    before = ["N: 3\nI make it 3.", "N: 4\nI make it 4.", "N: 5\nI make it 5."]
    assert meeting(f"{MADE} != {theirs}", REPLIES, before) == [1]


@pytest.mark.parametrize(
    ("column", "value"),
    [
        (r'extract(report, "\d+")', "7"),
        (r'extract(report, "(x)|(b), c")', "b"),
        (r'extract(report, "\"a\": \"(\w)")', "b"),
        (r"""extract(report, '"a": "(\w)')""", "b"),
        (r'extract(report, r"(?i)WHY: (\w+)")', "long"),
        (r'extract(Why, "(\d) \|")', "7"),
        (r'extract(item_key, "^[a-z]+")', "key"),
    ],
)
def test_how_it_may_be_written(column, value):
    assert cell_of(f'Data "a": "b, c"\nWhy: {"long " * 99}7 | end', column) == value


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ('extract(report, "(?<=a)b")', "no lookaround"),
        ('extract(report, "(x")', r"missing \)"),
        ('extract(report, "(?s).{1000}")', "too large"),
        ("extract(report)", "write extract"),
        ('extract(number(X), "x")', "plain name"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(column, cause):
    with pytest.raises(InvalidRequest, match=cause):
        cell_of("x", column)


def test_a_pattern_whose_matches_take_quadratic_time_is_refused(monkeypatch):
    """All its matches would take a quarter of an hour."""
    monkeypatch.setattr(patterns, "_MAX_CPU_SECONDS", 0.05)
    with pytest.raises(InvalidRequest, match="takes too long"):
        cell_of("a" * 1_000_000, 'extract(report, "a*b|a")')


def test_a_pattern_that_matches_nothing_is_named():
    assert "No text matches" in table_of(REPLIES, group_by='extract(report, "MAKE")').hint
