import pytest

from batch_reader.service.reports.names import Name
from batch_reader.service.reports.scanner import Report
from tests.support.hosts import call, read, read_to_the_end, reports, table


@pytest.mark.parametrize(
    ("report", "value"),
    [
        ("# Conclusions on ports\n\nText.", None),
        ("## Conclusion\n\nDredge.\n\n---\n\n参考文献：\n[1] https://example.com - A", "Dredge."),
        ("## Interim conclusion\n\nA.\n\n### Conclusion\n\nB.", "B."),
        ("## Inconclusion\n\nA.", None),
        ("Conclusion\n==========\n\nDredge.", "Dredge."),
        ("**Conclusion:**\n- one\n- two\n\nMore.", "- one\n- two"),
        ('{"conclusion": {"a": [1, 2.50]}}', '{"a": [1, 2.50]}'),
        ("Conclusion: `a_b` and 2*3", "a_b and 2*3"),
        ("Conclusion: A\n\n## Conclusion\n\nB", "A"),
    ],
)
def test_the_place_of_the_highest_rank_gives_the_value(report, value):
    found = Report(report).likeliest([Name("Conclusion")])
    assert (found and found.value) == value


def test_notes_say_what_is_missing_repeated_or_no_number(host):
    texts = ("Cost: 5\n\nCost: 7", "Cost: unknown", "Nothing here")
    batch_id = host.add_batch(*reports(*texts), {"status": "running"}, status="running")
    answer = table(batch_id, columns=["Cots"], where=["Cost > 1"])
    assert answer == {
        "status": "ok",
        "total": 1,
        "columns": ["Cots"],
        "rows": [[None]],
        "next_offset": None,
        "read_as": {"Cost": "number"},
        "missing": {"Cost": 1, "Cots": 3},
        "nearest": {"Cots": ["Cost"]},
        "repeated": {"Cost": 1},
        "not_numeric": {"Cost": 1},
        "unfinished": 1,
        "hint": "No report has Cots; try Cost.",
    }


def test_a_value_from_a_capped_or_truncated_report_is_flagged(host):
    item = {"result": "Grade: B"}
    batch_id = host.add_batch(
        item, item | {"stop_reason": "turn_capped"}, item | {"result_truncated": True}
    )
    assert table(batch_id, columns=["Grade"])["cut_short"] == [1, 2]
    assert table(batch_id, columns=["Grade"], limit=2)["cut_short"] == [1]
    assert table(batch_id, group_by=["Grade"])["cut_short_items"] == 2


def test_a_section_is_read_whole_and_alone(host):
    body = "A line.\n" * 1_500 + "End."
    batch_id = host.add_batch({}, {"result": f"## A\n\nx\n\n## 结论\n\n{body}\n\n## B\n\ny"})
    content, last = read_to_the_end(batch_id, item_key="key-1", section="Conclusion|结论")
    assert (content, last["next_offset"]) == (body.replace("\n", "\\n"), None)
    assert read(batch_id, position=1, section="Gone")["detail"].endswith("It has: A; 结论; B")


@pytest.mark.parametrize(
    "unit", ["*", "|", "#", "{", "`", "a ", "Grade: ", "\n## Grade", "\n|Grade|"]
)
def test_a_hostile_megabyte_is_answered_within_the_deadline(sqlite_host, unit):
    text = unit * (1_000_000 // len(unit))
    batch_id = sqlite_host.add_batch({"result": text}, {"status": "failed", "error": text})
    where = [f"text contains {'a ' * 200}b | grade", "report has word a a b | grade"]
    assert table(batch_id, columns=["Grade", "match"], where=where, sort="Grade")["status"] == "ok"
    assert call("summarize_batch", batch_id=batch_id)["status"] == "ok"


def test_a_section_is_found_in_the_new_places_too(sqlite_host):
    batch_id = sqlite_host.add_batch({"result": "So.\n<verdict>PASS</verdict>"})
    assert read(batch_id, section="verdict")["content"] == "PASS"
