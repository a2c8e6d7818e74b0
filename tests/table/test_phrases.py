"""Loose search."""

import re
import unicodedata

from hypothesis import given, strategies as st

from batch_reader.service.reports.loose import fold
from batch_reader.service.reports.phrases import Phrase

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
