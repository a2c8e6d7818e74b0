"""A batch of 100,000 items with planted answers, and scripts that find them with the tools."""

import json
from functools import cache

from batch_reader.demo.rows import hex_id, verdict
from tests.support.hosts import Verbatim

SIZE = 100_000
LONG_POSITION = 73_210
PHRASE, SEQUEL = "the heron stood in the settling tank", " and the survey was postponed."


@cache
def _judged(has_a_file, passed):
    """The criteria and the verdict as JSON, made once: it would take most of the test's time."""
    checks = {"file:KEY.md non-empty": has_a_file, "tests_passed:pytest -k KEY": passed}
    return json.dumps(list(checks)), json.dumps(verdict(checks))


def item(n):
    key = f"site-{n}"
    criteria, judged = (
        Verbatim(it.replace("KEY", key)) for it in _judged(n % 97 != 5, n % 25 != 3)
    )
    row = {"item_key": key, "acceptance_criteria": criteria}
    if n % 20 == 11:
        return row | {"status": "failed", "error": f"HTTP 429 for {key} (request {hex_id(n)})"}
    if n % 100 == 42:
        return row | {"status": "failed", "error": f"Execution timed out after {n % 977} seconds"}
    report = f"Conclusion: {key} is sound.\n" + "Nothing else stood out on the visit. " * 12
    if n == LONG_POSITION:
        report = ('A "quoted" line.\n' * 50_000)[:700_000] + PHRASE + SEQUEL + " More." * 9_000
    return row | {"result": report, "acceptance_verdict": judged}


def _newest_batch():
    listing = yield "list_batches", {}
    return {"batch_id": listing["batches"][0]["batch_id"]}


def what_failed():
    batch = yield from _newest_batch()
    summary = yield "summarize_batch", batch
    return [summary["counts"]["failed"], [[g["items"], g["error"][:8]] for g in summary["errors"]]]


def most_unmet():
    batch = yield from _newest_batch()
    summary = yield "summarize_batch", batch
    group = next(g for g in summary["unmet_criteria"] if g["outcome"] == "does_not_hold")
    window = yield "read_batch_result", batch | {"position": group["positions"][0]}
    leaves = json.loads(window["content"])["acceptance_verdict"]["leaves"]
    return [group["criterion"], [leaf["detail"] for leaf in leaves if not leaf["holds"]]]


def which_do_not_hold():
    batch = yield from _newest_batch()
    summary = yield "summarize_batch", batch
    page = yield "list_batch_items", batch | {"acceptance": "does_not_hold"}
    return [summary["acceptance"]["does_not_hold"], [each["position"] for each in page["items"]]]


def what_follows_the_phrase():
    batch = yield from _newest_batch()
    (match,) = (yield "search_batch_results", batch | {"text": PHRASE.upper()})["matches"]
    there = {"offset": match["offsets"][0], "expected_revision": match["revision"]}
    window = yield "read_batch_result", batch | there | {"position": match["position"]}
    return [match["position"], window["content"][len(PHRASE) :][: len(SEQUEL)]]


def first_conclusions():
    batch = yield from _newest_batch()
    page = yield "list_batch_items", batch | {"preview_chars": 200}
    return [each["preview"].splitlines()[0] for each in page["items"]]


_UNMET = [n for n in range(SIZE) if (n % 97 == 5 or n % 25 == 3) and n % 20 != 11 and n % 100 != 42]
ANSWERS = {
    what_failed: [6_000, [[5_000, "HTTP 429"], [1_000, "Executio"]]],
    most_unmet: ["tests_passed:pytest -k site-3", ["no matching bash execution recorded"]],
    which_do_not_hold: [len(_UNMET), _UNMET[:10]],
    what_follows_the_phrase: [LONG_POSITION, SEQUEL],
    first_conclusions: [f"Conclusion: site-{n} is sound." for n in range(10)],
}
