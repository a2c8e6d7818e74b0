import json
import re

import pytest
from hypothesis import given, strategies as st

from batch_reader.service.db import scan
from tests.support.factories import CANARY
from tests.support.hosts import all_pages, call, read

# Letters with odd case rules, and all that is special to LIKE, GLOB, a regex or JSON.
ALPHABET = "aAsSſkKKiIİıσςΣάΆßẞµμ%_*?[]^-.(|\\\"'\n <🌍𐐀𐐨"
TEXTS = st.text(ALPHABET, max_size=30)
ITEMS = st.lists(st.fixed_dictionaries({"result": st.none() | TEXTS, "error": TEXTS}), max_size=8)


def find(batch_id, text, **options):
    return all_pages("search_batch_results", "matches", batch_id=batch_id, text=text, **options)


def reference(items, text):
    for position, item in enumerate(items):
        stored = item | {"item_key": f"key-{position}"}
        for field in ("result", "error", "item_key"):
            if found := re.findall(re.escape(text), stored[field] or "", re.IGNORECASE):
                yield position, field, found
                break


@given(
    items=ITEMS,
    text=st.text(ALPHABET, min_size=1, max_size=4),
    planted=st.sets(st.integers(0, 7)),
    budget=st.integers(260, 900),
    limit=st.integers(1, 4),
)
def test_search_agrees_with_plain_python(host, items, text, planted, budget, limit):
    for position in planted & set(range(len(items))):
        items[position]["error"] += text.swapcase() + text
    batch_id, expected = host.add_batch(*items), list(reference(items, text))
    matches = find(batch_id, text, budget=budget, limit=limit)
    assert [(m["position"], m["field"], m["count"]) for m in matches] == [
        (position, field, len(found)) for position, field, found in expected
    ]
    for match, (position, _, found) in zip(matches, expected, strict=True):
        for offset, hit in zip(match["offsets"], found[:5], strict=True):
            there = read(
                batch_id, position=position, offset=offset, expected_revision=match["revision"]
            )
            assert there["content"].startswith(json.dumps(hit, ensure_ascii=False)[1:-1])


def test_each_character_finds_what_python_finds(host):
    items = [{"result": f"={character}=", "error": None} for character in ALPHABET]
    batch_id = host.add_batch(*items)
    for text in (form.format(character) for character in ALPHABET for form in ("{}=", "={}")):
        found = [match["position"] for match in find(batch_id, text)]
        assert found == [position for position, *_ in reference(items, text)], text


@pytest.mark.parametrize("text", ["ΑΘΉΝΑ", "null", 429, "100%", "x" * 500, "KEY-1"])
def test_text_is_found_as_people_type_it(host, text):
    batch_id = host.add_batch({"result": "1000"}, {"result": "Αθήνα null 429 100% " + "X" * 500})
    assert [match["position"] for match in find(batch_id, text)] == [1]


def test_text_behind_a_nul_is_found_and_previewed(sqlite_host):
    batch_id = sqlite_host.add_batch({"result": "before\0after"})
    assert find(batch_id, "AFTER")[0]["snippet"] == "before\0after"
    listed = call("list_batch_items", batch_id=batch_id, preview_chars=9)
    assert listed["items"][0]["preview"] == "before\0af"


def test_a_call_scans_a_bounded_amount_and_the_cursor_goes_on(host, monkeypatch):
    monkeypatch.setattr(scan, "MAX_SCAN_BYTES", 2_500)
    batch_id = host.add_batch(*[{"result": "é" * 500}] * 20, {"result": "needle"})
    first = call("search_batch_results", batch_id=batch_id, text="needle")
    assert first == {"status": "ok", "matches": [], "next_after_position": 7}
    assert [match["position"] for match in find(batch_id, "needle")] == [20]


@pytest.mark.once
def test_a_batch_of_the_default_size_takes_one_call(host):
    batch_id = host.add_batch(*[{"result": "漏" * 10_000}] * 4_999, {"result": "needle"})
    page = call("search_batch_results", batch_id=batch_id, text="needle")
    assert (page["matches"][0]["position"], page["next_after_position"]) == (4_999, None)


@pytest.mark.parametrize("text", ["", "a\0", "x" * 501, "\ud800", None, ["a"]], ids=range(6))
def test_bad_text_is_refused_with_its_reason(text):
    answer = call("search_batch_results", batch_id="any", text=text)
    assert answer["detail"].startswith("text must be 1 to 500 characters, without a NUL")


def test_private_columns_are_not_searched(host):
    assert find(host.add_batch({"result": "public"}), CANARY) == []
