"""How far a batch agrees with its baseline."""

from random import Random

import pytest
from scipy.stats import pearsonr
from sklearn import metrics

from batch_reader.service import BatchReader, Operator
from tests.support.hosts import call, failed, reports

NONE = "(none)"


def scored(host, ours, theirs, **arguments):
    baseline = host.add_batch(*reports(*theirs))
    batch_id = host.add_batch(*reports(*ours))
    return call("summarize_batch", batch_id=batch_id, baseline_batch_id=baseline, **arguments)


@pytest.mark.parametrize("seed", range(5))
def test_the_figures_of_a_choice_are_scikit_learns(sqlite_host, seed):
    random, classes = Random(seed), ["billing", "bug", "other", "spam"]
    expected = random.choices(classes[:-1], k=200)
    given = [it if random.random() < 0.6 else random.choice([*classes, NONE]) for it in expected]
    spellings = (str, str.upper, "**{}**".format, "{}.".format)
    replies = [
        "I cannot tell." if it == NONE else f"Topic: {random.choice(spellings)(it)}" for it in given
    ]
    lost = random.randrange(1, 9)
    given[-lost:] = [NONE] * lost
    labels = [f"gold: {it}" for it in expected]
    found = scored(sqlite_host, replies[:-lost], labels, fields=["Topic"], against="gold")
    agreement = found["agreement"]

    assert (agreement["items"], agreement["empty"]) == (200, given.count(NONE))
    assert agreement["agree"] + agreement["differ"] + agreement["empty"] == 200
    assert agreement["accuracy"] == pytest.approx(metrics.accuracy_score(expected, given))
    scores = metrics.precision_recall_fscore_support(
        expected, given, labels=classes, zero_division=0
    )
    by_value = {value.lower(): of_it for value, of_it in agreement["values"].items()}
    for name, figures in zip(("precision", "recall", "f1", "items"), scores, strict=True):
        ours = [by_value[value][name] or 0 for value in classes]
        assert ours == pytest.approx(list(figures), rel=1e-5)
    matrix = metrics.confusion_matrix(expected, given, labels=[*classes, NONE])
    for value, row in zip(classes[:-1], matrix, strict=False):
        counts = {it.lower(): items for it, items in agreement["confusion"][value].items()}
        assert [counts.get(it, 0) for it in (*classes, "")] == list(row)


@pytest.mark.parametrize(("seed", "steps"), [(0, 10), (1, 10), (2, 1_000), (3, 1_000)])
def test_the_figures_of_a_number_are_scikit_learns_and_scipys(sqlite_host, seed, steps):
    random = Random(seed)
    expected = [10 * random.randrange(steps) / steps for _ in range(150)]
    given = [min(round(it + random.choice([0, 0, 1, 2]), 2), 10) for it in expected]
    replies = [*(f"Score: {it:g}/10" for it in given[:-10]), *["Score: unknown"] * 10]
    labels = [f"human: {it:g}" for it in expected]
    agreement = scored(sqlite_host, replies, labels, against="human")["agreement"]

    both = expected[:-10], given[:-10]
    assert agreement["agree"] == sum(map(float.__eq__, *(map(float, side) for side in both)))
    assert (agreement["accuracy"], agreement["empty"]) == (
        pytest.approx(agreement["agree"] / 150, rel=1e-5),
        10,
    )
    error = metrics.mean_absolute_error(*both)
    assert agreement["mean_absolute_error"] == pytest.approx(error, rel=1e-5)
    assert agreement["correlation"] == pytest.approx(pearsonr(*both).statistic, rel=1e-5)
    assert ("confusion" in agreement) == (steps == 10)


def test_two_runs_agree_on_their_leading_field_and_say_what_changed(host):
    baseline = host.add_batch(*reports("Risk: low", "Risk: high", "Risk: low", "Risk: 高"))
    batch_id = host.add_batch(*reports("Risk: Low", "Risk: low"), failed("Timed out"))
    summary = BatchReader().summarize(Operator(), batch_id, baseline_batch_id=baseline)
    assert summary.agreement.confusion == {"low": {"low": 1, "": 1}, "high": {"low": 1, "": 1}}
    assert (summary.agreement.accuracy, summary.agreement.absent) == (0.25, 1)
    assert vars(summary.baseline) == {
        "batch_id": baseline,
        "title": "A batch",
        "shared": 3,
        "only_here": 0,
        "only_there": 1,
        "newly_failed": 1,
        "newly_succeeded": 0,
        "changed": {"Risk": 1},
    }


def test_named_fields_lead_in_their_order_and_the_rest_are_only_listed(sqlite_host):
    texts = (
        f"Verdict: {('keep', 'drop')[n % 2]}\nPages: {n}\nIt is grade {n % 3}" for n in range(9)
    )
    named = ['extract(report, "grade (\\d)")', "Pages", "status"]
    summary = call(
        "summarize_batch", batch_id=sqlite_host.add_batch(*reports(*texts)), fields=named
    )
    counted = {it["column"]: it.get("reports") for it in summary["report_fields"]}
    assert list(counted.items()) == [*((name, 9) for name in named), ("Verdict", None)]


def test_labels_of_another_kind_are_refused_unless_some_are_written_alike(sqlite_host):
    replies, labels = ["Answer: 1", "Answer: 2"] * 3, ["Answer: A", "Answer: B"] * 3
    refused = scored(sqlite_host, replies, labels, against="Answer")
    assert "one side is a number, and the other a choice" in refused["detail"]
    found = scored(sqlite_host, replies, ["Answer: 1", *labels[1:]])["agreement"]
    assert (found["items"], found["agree"]) == (6, 1)


def test_a_label_that_gives_no_value_is_counted_apart(sqlite_host):
    labels = [*(f"Score: {n}" for n in range(9)), "Score: see the notes"]
    agreement = scored(sqlite_host, [f"Score: {n}" for n in range(10)], labels)["agreement"]
    assert (agreement["items"], agreement["unread_in_baseline"]) == (9, 1)


def test_a_baseline_without_the_field_names_its_columns(sqlite_host):
    found = scored(sqlite_host, ["Risk: low", "Risk: high"], ["gold: low", "gold: low"])
    assert "agreement" not in found
    assert "against" in found["hint"]
    assert found["hint"].endswith("It has: gold.")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"against": "glod"}, "Try one of: gold"),
        ({"fields": ["Rsik"], "against": "gold"}, "Try one of: Risk"),
        ({"fields": ["mean(Risk)"]}, "columns of this batch"),
        ({"fields": ["baseline.gold"]}, "columns of this batch"),
    ],
)
def test_what_cannot_be_scored_is_refused(sqlite_host, arguments, message):
    found = scored(sqlite_host, ["Risk: low", "Risk: high"], ["gold: low"] * 2, **arguments)
    assert found["status"] == "invalid_request"
    assert message in str(found)


def test_a_baseline_must_be_given_be_ones_own_and_share_a_key(sqlite_host):
    batch_id = sqlite_host.add_batch(*reports("Risk: low"))
    apart = sqlite_host.add_batch({"item_key": "other", "result": "Risk: low"})
    foreign = sqlite_host.add_batch(*reports("Risk: low"), user_id="somebody-else")

    def answer(**arguments):
        return call("summarize_batch", batch_id=batch_id, **arguments)

    assert "baseline_batch_id must be given" in str(answer(against="Risk"))
    assert "shares a key" in str(answer(baseline_batch_id=apart))
    assert answer(baseline_batch_id=foreign) == answer(baseline_batch_id="missing")
    assert answer(baseline_batch_id=foreign)["status"] == "not_found"


def test_a_small_budget_keeps_the_accuracy_and_says_what_it_left_out(sqlite_host):
    def topics(step):
        return [f"Topic: class {chr(97 + n * step % 20)}" for n in range(200)]

    found = scored(sqlite_host, topics(1), topics(3), fields=["Topic"], budget=1_800)
    assert found["agreement"]["accuracy"] == 0.1
    assert found["agreement"]["omitted"] == ["values", "confusion"]


def test_long_texts_that_start_alike_are_compared_whole_and_are_not_counted(sqlite_host):
    texts = [f"Note: {'it goes on and ' * 40}it ends with part {n}" for n in range(4)]
    found = scored(sqlite_host, texts, [*texts[:3], texts[0]], fields=["Note"])
    assert (found["agreement"]["agree"], found["agreement"]["differ"]) == (3, 1)
    assert "values" not in found["agreement"] | found["report_fields"][0]
