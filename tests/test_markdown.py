import re

import pytest

from batch_reader.presentation.markdown.render import render_report
from batch_reader.service.reports.phrases import Phrase
from tests.support.sites import Markup


def html_of(report, *phrases):
    html = render_report(report, [Phrase(each) for each in phrases]).html
    return re.sub(r' (?:rel|dir|tabindex)="[^"]*"', "", html)


@pytest.mark.parametrize("looking_for", [(), ("script", "a", "onerror")], ids=["plain", "marked"])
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
        'https://example.com/"onerror="alert(1)',
        "$$<script>a</script>$$ [^<script>]\n\n[^<script>]: a",
        '{"a": "<script>alert(1)</script>"}',
    ],
)
def test_a_report_can_run_nothing_and_load_nothing(hostile, looking_for):
    assert list(Markup(html_of(hostile, *looking_for)).live_parts()) == []


SHOWN = {
    "| a |\n|---|\n| <b>x</b> |": "<td>&lt;b&gt;x&lt;/b&gt;</td>",
    "![chart](https://example.com/c)": '<a href="https://example.com/c">[image: chart]</a>',
    "[1] https://example.com/a_(b). Title": '<a href="https://example.com/a_(b)">',
    "见https://example.com/a。其余": '<a href="https://example.com/a">https://example.com/a</a>。',
    "See [it][p].\n\n[p]: https://example.com/p": '<a href="https://example.com/p">it</a>',
    "Fell.[^1]\n\n[^1]: Accounts.": '<a href="#note-1">[1]</a></sup></p><div class="br-footnote"',
    "[citation:Gazette](https://example.com/g)": '"br-citation"><a href="https://example.com/g">Gaz',
    "[citation:1](#knowledge-0a1b-1)": '<span class="br-citation">1</span>',
    "[plan](/mnt/plan.md) [y](//other.example/z)": "plan <code>/mnt/plan.md</code> y <code>//other",
    "**注意：**水位**很高**": "<strong>注意：</strong>水位<strong>很高</strong>",
    "$$x^*_i + y^*_j$$": ">$$x^*_i + y^*_j$$</code>",
    r"\(a\,b\), but $5 and $6": r">\(a\,b\)</code>, but $5 and $6",
    "`$$a$$` and `**é**`": "<code>$$a$$</code> and <code>**é**</code>",
    "Grade: B\nOwner: Ports": "Grade: B<br>",
    "- [x] sounded": '<input type="checkbox" disabled="" checked=""',
    "| n |\n|--:|\n| 1<br>2 |": '<td class="br-right">1<br>',
    '{"a": "x_y_ *z*", "b": 1.50}': '{\n  "a": "x_y_ *z*",\n  "b": 1.50\n}',
    "```markdown\n# Title\n\nText\n```": '<h1 id="report-title">Title</h1><p>Text</p>',
    "[Go](#costs) [no](#gone)\n\n## Costs": '<a href="#report-costs">Go</a> no</p><h2',
    "[![c](https://example.com/c)](https://example.com/f)": '<a href="https://example.com/f">[image',
}


@pytest.mark.parametrize("report", SHOWN)
def test_a_report_reads_as_its_author_meant(report):
    assert SHOWN[report] in html_of(report)


def test_each_paragraph_has_its_own_direction():
    assert '<p dir="auto">Dues' in render_report("# مرفأ\n\nDues changed by -5%.").html


def test_a_passage_is_marked_across_emphasis_and_lines():
    html = html_of("**Grade:** B\nnow, and grade: b", "grade: b now")
    assert re.findall("<mark([^>]*)>([^<]*)", html) == [
        (' id="hit"', "Grade:"),
        ("", " B"),
        ("", "now"),
    ]


def test_only_a_long_report_has_contents():
    sections = [f"## Part\n\n{'word ' * 200}\n\n" for _ in range(5)]
    assert render_report("".join(sections[:2])).contents == []
    assert len({each.id for each in render_report("".join(sections)).contents}) == 5


@pytest.mark.parametrize(
    "bomb",
    [
        "[a]: https://example.com/" + "a" * 5_000 + "\n\n" + "[a] " * 5_000,
        ("|a" * 200 + "|\n" + "|-" * 200 + "|\n" + "a\n" * 200 + "\n") * 5,
        "$$" + "x" * 2_000 + "$$" + "&#xE000;0&#xE001;" * 2_000,
        "![" * 50_000,
        "> " * 20_000 + "deep",
    ],
    ids=["references", "tables", "formulas", "images", "quotes"],
)
def test_a_small_report_cannot_make_a_huge_page(bomb):
    assert len(render_report(bomb).html) < 3 * len(bomb)
