import pytest

from batch_reader.presentation.markdown import render_report
from tests.support.sites import Markup


@pytest.mark.parametrize(
    "hostile",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "[a](javascript:alert(1))",
        "[a](JaVa&#115;cript:alert(1))",
        "<javascript:alert(1)>",
        "![pixel](https://example.com/t.png)",
        '![" onerror="x](data:image/png;base64,AAAA)',
        '```"><script>alert(1)</script>\nx\n```',
    ],
)
def test_a_report_can_run_nothing_and_load_nothing(hostile):
    assert list(Markup(render_report(hostile)).live_parts()) == []


def test_markdown_is_rendered_and_html_stays_text():
    html = render_report("# Title\n\n| a |\n|---|\n| <b>x</b> |\n\n![chart](https://example.com/c)")
    assert "<h1>Title</h1>" in html
    assert "<td>&lt;b&gt;x&lt;/b&gt;</td>" in html
    assert "[image: chart]" in html
    assert Markup(html).links == ["https://example.com/c"]


@pytest.mark.parametrize(
    "bomb",
    [
        "[a]: https://example.com/" + "a" * 5_000 + "\n\n" + "[a] " * 5_000,
        ("|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "a\n" * 200 + "\n") * 5,
    ],
    ids=["references", "tables"],
)
def test_a_small_report_cannot_make_a_huge_page(bomb):
    assert len(render_report(bomb)) < 2 * len(bomb)
