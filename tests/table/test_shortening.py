"""Texts that are made fit to show."""

from batch_reader.service.text.shortening import abridge, clipped, printable


def test_a_text_is_cut_only_when_it_is_too_long():
    assert [clipped("abcde", length) for length in (5, 4)] == ["abcde", "abc…"]
    assert [abridge("abcdefghijk", length) for length in (11, 10, 9, 1, 0)] == [
        "abcdefghijk",
        "abcdef…ijk",
        "abcdef…jk",
        "…",
        "",
    ]


def test_a_control_character_is_spelled_out():
    assert printable("a\r\nb\t\x1b[2J\u202e") == "a\nb\t\\u001b[2J\\u202e"
