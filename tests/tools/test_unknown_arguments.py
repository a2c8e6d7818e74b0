"""An argument that may have been meant to narrow or to order is never ignored."""

from urllib.parse import urljoin

import pytest

from tests.support.hosts import call, reports, table
from tests.support.sites import HTML, Markup


@pytest.fixture(autouse=True)
def _batch(sqlite_host):
    sqlite_host.add_batch(*reports("Risk: high", "Risk: low"), id="b")


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("where", "wher wehre Where WHERE where[] filter filters filtr conditions"),
        ("where", "min_revenue stop_reason item_keys onlyFailed since search query q"),
        ("sort", "order_by orderBy orderby sort_by srot ordering descending top_n"),
        ("status", "status__in statuses"),
        ("group_by", "groupby groupBy"),
        ("columns", "column"),
        ("baseline_batch_id", "baseline compare_to"),
        ("offset", "page skip"),
    ],
)
def test_the_table_names_the_right_argument(right, names):
    for name in names.split():
        answer = table("b", **{name: ["Risk = high"]})
        assert answer["status"] == "invalid_request", name
        assert (answer["detail"].split()[0], answer["detail"].split()[-1]) == (name, f"`{right}`")


@pytest.mark.parametrize(
    ("tool", "name", "advice"),
    [
        ("list_batch_items", "sort", "table"),
        ("list_batch_items", "offset", "`after_position`"),
        ("summarize_batch", "where", "table"),
        ("search_batch_results", "query", "`text`"),
        ("list_batches", "status", "table"),
        ("read_batch_result", "key", "`item_key`"),
    ],
)
def test_another_tools_argument_is_refused_too(tool, name, advice):
    answer = call(tool, batch_id="b", **{name: "x"})
    assert (answer["status"], advice in answer["detail"]) == ("invalid_request", True)


def test_harmless_and_empty_extras_are_ignored():
    extras = "reason description explanation thought format verbose max_chars api_key user_id note"
    for name in extras.split():
        assert table("b", **{name: "x"})["ignored"] == [name]
    assert table("b", filter=None, order_by="", wher=[])["ignored"] == [
        "filter",
        "order_by",
        "wher",
    ]


def test_harmless_extras_do_not_hide_a_misspelt_filter():
    assert table("b", **dict.fromkeys("abcdef", 1), wher="x")["status"] == "invalid_request"


@pytest.mark.parametrize("headers", [{}, HTML], ids=["json", "page"])
def test_every_route_that_lists_or_counts_refuses_them(owner, headers):
    routes = "summary/ table/ items/ search/ items/0/window/ results.jsonl table.csv table.xlsx"
    for route in ("", *(f"b/{route}" for route in routes.split())):
        for name in ("wher", "filter", "order_by"):
            response = owner.get(f"/api/batches/{route}?{name}=x", headers=headers)
            assert (response.status_code, name.encode() in response.content) == (400, True), route
    response = owner.get("/api/batches/?thread=thread-1", headers=headers)
    assert (response.status_code, b"thread_id" in response.content) == (400, True)


def test_a_pages_link_to_its_json_works_with_the_pages_own_filters(owner):
    def json_of(url):
        links = Markup(owner.get(url, headers=HTML).content.decode()).links
        (link,) = (link for link in links if "format=json" in link)
        return owner.get(urljoin(url, link)).json()

    assert json_of("/api/batches/b/items/?q=high&sort=-position")["total"] == 1
    assert len(json_of("/api/batches/?order=title&status=completed")["results"]) == 1


@pytest.mark.parametrize("name", ["risk", "Risk", "model_name"])
def test_a_column_is_no_argument(owner, name):
    for tool in ("tabulate_batch", "list_batch_items", "summarize_batch"):
        answer = call(tool, batch_id="b", **{name: "high"})
        assert answer["status"] == "invalid_request"
        assert f"`{name.lower()} = …`" in answer["detail"].lower()
    for route in ("table/", "items/", "table.csv"):
        assert owner.get(f"/api/batches/b/{route}?{name}=high").status_code == 400


def test_nor_is_the_first_word_of_a_fields_name(sqlite_host):
    batch_id = sqlite_host.add_batch(*({"result": f"Risk rating: {n}"} for n in range(3)))
    assert "`Risk rating = …`" in call("tabulate_batch", batch_id=batch_id, risk="2")["detail"]
