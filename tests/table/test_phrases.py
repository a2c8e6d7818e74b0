"""Loose search."""

import re
import unicodedata

import pytest
from hypothesis import given, strategies as st

from batch_reader.service.text.folding import as_shown, fold
from batch_reader.service.text.passages import passage
from batch_reader.service.text.phrases import Phrase

LOOSE = st.text("aAáßsSﬁfi ’'-–*`\n\u00a0\u0301中文", max_size=12)


@given(before=LOOSE, text=LOOSE, after=LOOSE, padding=st.sampled_from([0, 300]), other=LOOSE)
def test_the_quick_search_finds_what_folding_everything_would(before, text, after, padding, other):
    report = "z" * padding + before + unicodedata.normalize("NFD", text) + after + " z" * padding
    for wanted in filter(lambda it: fold(it).strip(), (text.upper(), other)):
        folded = fold(wanted).strip()
        assert Phrase(wanted).is_in(report) == (folded in fold(report))
        assert all(folded in fold(report[a:b]) for a, b in Phrase(wanted).spans(report))
        if re.fullmatch("[a-z]+", folded):
            is_a_word = bool(re.search(f"(?<![a-z]){folded}(?![a-z])", fold(report)))
            assert Phrase(wanted, whole_words=True).is_in(report) == is_a_word


@pytest.mark.parametrize("padding", ["z " * 200, "中文" * 200])
def test_a_long_text_is_searched_as_a_short_one_is(padding):
    word = Phrase("sued", whole_words=True)
    assert word.is_in(f"{padding} issued, then sued, then suede {padding}")
    assert word.is_in(f"sued {padding}")
    assert not word.is_in(f"{padding} issued, suede, résued {padding}")
    assert not word.is_in(f"{padding} suedé suedж жsued {padding}")
    assert word.is_in(f"{padding} “sued”, “issued” {padding}")
    assert Phrase("fine").is_in(f"{padding} ﬁne {padding}")
    assert Phrase("quaffing").is_in(f"{padding} quaﬃng {padding}")
    assert Phrase("affix").is_in(f"{padding} aﬃx {padding}")
    assert list(Phrase("office").spans(f"{padding}oﬃce")) == [(400, 404)]
    spaced = f"{padding} late{' ' * 90}**{' ' * 90}fee {padding}"
    ((start, end),) = Phrase("late fee").spans(spaced)
    assert spaced[start:end].split() == ["late", "**", "fee"]


def test_every_occurrence_has_its_span():
    assert list(Phrase("ab").spans("ababab, ab")) == [(0, 2), (2, 4), (4, 6), (8, 10)]


def test_folding_keeps_the_marks_that_make_another_letter():
    assert fold("Straße\u2028ŁÓDŹ ǿ ŉ") == "strasse lodz o 'n"
    assert [fold(each) for each in "が한≠"] == ["が", "한", "≠"]


@pytest.mark.parametrize("padding", ["", "z " * 200, "中文" * 200])
@pytest.mark.parametrize(
    ("stored", "wanted"),
    [
        ("[Morpho's](https://m.example/a_(b)) liquidation", "Morpho’s liquidation"),
        ('by [**the** vault](https://m.example "Docs")s', "by the vaults"),
        ("fell [citation:Annual report](https://m.example)", "fell annual report"),
        ("fell [[1]](https://m.example) fast", "fell [1] fast"),
        ("[茅台](https://m.example)的利润", "茅台的利润"),
        ("[Morpho](https://m.example/docs)", "m.example/docs"),
        (r'{"a": "\u7ed3\u8bba \ud83d\udd34"}', "结论 🔴"),
    ],
)
def test_a_phrase_is_found_as_the_page_shows_it_and_has_its_passage(padding, stored, wanted):
    phrase, text = Phrase(wanted, whole_words=True), f"{padding} {stored} {padding}"
    assert phrase.is_in(text)
    assert fold(wanted) in fold(passage([phrase], [text]))


def test_only_escapes_of_visible_characters_beyond_ascii_are_read():
    kept = r"\\u7ed3 \u0022 \u202e \ud83d \n \uZZZZ"
    assert as_shown(kept + r" \u00E9") == f"{kept} é"
