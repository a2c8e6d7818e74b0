import re
from html import unescape

import pytest
from hypothesis import given, settings, strategies as st

from batch_reader.presentation.markdown.marks import Hits
from batch_reader.presentation.markdown.render import render_report
from batch_reader.service.text.phrases import Phrase
from tests.support.sites import Markup


def html_of(report, *phrases):
    html = render_report(report, [Phrase(each) for each in phrases], Hits()).html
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
    "[citation:1](#knowledge-0a1b-1)": '<span class="br-citation">[1]</span>',
    "Fines reached 40[1](#knowledge-a)[2](#knowledge-b)": "Fines reached 40[1][2]</p>",
    "In 2024[Q3](https://example.com/q)": '2024<a href="https://example.com/q">[Q3]</a>',
    "Up 5[[1]](https://example.com/q)": 'Up 5<a href="https://example.com/q">[1]</a>',
    "见[年报](https://example.com/q)第5页": '见<a href="https://example.com/q">年报</a>第5页',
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


def link(address, text=None):
    return f'<a href="{address}">{text or address}</a>'


ONE, TWO = "https://example.com/one", "https://example.com/two"


@pytest.mark.parametrize("cited", ["[21]", "[1][2].", "[1, 2]", "【3】"])
def test_citations_after_a_closing_mark_do_not_keep_the_fence_open(cited):
    assert html_of(f"```python\nrun()\n``` {cited}\n\n## Conclusion\n\n[21] {ONE}") == (
        '<div class="br-code-label">python</div><pre><code>run()\n</code></pre>'
        f'<p>{cited}</p><h2 id="report-conclusion">Conclusion</h2><p>[21] {link(ONE)}</p>'
    )


def test_adjacent_numbers_each_lead_to_their_own_source():
    assert html_of(f"Fined twice [1][2].\n\n## Sources\n\n[1]: {ONE}\n[2]: {TWO}") == (
        f"<p>Fined twice {link(ONE, '[1]')}{link(TWO, '[2]')}.</p>"
        f'<h2 id="report-sources">Sources</h2><p>[1]: {link(ONE)}<br>\n[2]: {link(TWO)}</p>'
    )


def test_a_finding_in_the_shape_of_a_link_definition_is_shown():
    html = html_of("[Status]: FAILED\n\n[结论]: 不建议合作。")
    assert html == "<p>[Status]: FAILED</p><p>[结论]: 不建议合作。</p>"


CELLS = {
    f"| $P(A|B)$ is 0.3 | [citation:Port fined | Gazette]({ONE}) |": [
        "$P(A|B)$ is 0.3",
        f'<span class="br-citation">{link(ONE, "Port fined | Gazette")}</span>',
    ],
    "| `a | b` | c |": ["<code>a | b</code>", "c"],
    "| é | b | **c** | d |": ["é", "b | <strong>c</strong> | d"],
    "|$5|$6|$7|": ["$5", "$6|$7"],
    r"a \| b | c | d": ["a | b", "c | d"],
    f"|{ONE}|*b*|": [link(ONE), "<em>b</em>"],
}


@pytest.mark.parametrize("row", CELLS)
def test_a_row_keeps_all_its_text_in_the_right_cells(row):
    html = html_of(f"| Claim | Source |\n|---|---|\n{row}")
    assert re.findall("<td>(.*?)</td>", html) == CELLS[row]


@pytest.mark.parametrize(
    "text",
    [
        "The hall is 3*4*5 m, and $2*a*b$ holds.",
        "(a+b)*(c+d)*e and x**2 + y**2",
        "3米*4米*5米",
        "约3~5天，(~6%)~8%",
        "See __init__.py",
    ],
)
def test_signs_that_are_no_emphasis_are_shown(text):
    assert html_of(text) == f"<p>{text}</p>"


@pytest.mark.parametrize(
    ("before", "address", "after"),
    [
        ("见", "https://example.com/report.html", "显示增长！"),
        ("", "https://example.com/pkg/__init__.py", ""),
        ("", "https://example.com", "によると"),
        ("见", "https://example.com/a/12", "显示"),
        ("见", "https://example.com/wiki/北京2024年", "。"),
        ("来源：", "https://example.com/wiki/2024年", ""),
        ("", "https://example.com/*/~a/~b?$top=1;$skip=2", "."),
        ("", "https://example.com/?f[0]=a", "[1]"),
        ("", "https://example.com/web/2020/https://example.org/", ""),
    ],
)
def test_a_bare_address_is_linked_from_its_start_to_its_end(before, address, after):
    assert html_of(before + address + after) == f"<p>{before}{link(address)}{after}</p>"


KEPT = {
    "1. a\n2. b\n2. c\n7. d": '<li value="2">c</li><li value="7">d</li>',
    f'[a]({ONE} "Annual report")': f"{link(ONE, 'a')} (Annual report)",
    f"[]({ONE})": link(ONE),
    f"**{ONE}**, *{TWO}*": f"<strong>{link(ONE)}</strong>, <em>{link(TWO)}</em>",
    f"见{ONE}和{TWO}。": f"见{link(ONE)}和{link(TWO)}。",
    "[a](https://example.com:port)": "a <code>https://example.com:port</code>",
    "```markdown\nText\n``` [3]": "<p>Text</p><p>[3]</p>",
    "````\n```\na\n``` [1]\n````": "<code>```\na\n``` [1]\n</code>",
    "> ```\n> a\n> ``` [1]\n> b": "</pre><p>[1]</p><p>b</p></blockquote>",
    f"[A][b]\n\nSources:\n[a]: {ONE} - One\n[b]: {TWO}": link(ONE, "[A]") + link(TWO, "[b]"),
    f"Fell [1].\n\n[1]: {ONE}\n[1]: {TWO}": "<p>Fell [1].</p>",
    f"Fell [1].\n\n```\n[1]: {ONE}\n```": "<p>Fell [1].</p>",
    "    code\n\r[a] b": "<p>[a] b</p>",
    "\v| a | b | c\n|-|-|-": "<th>c</th>",
    "> " * 45 + f"7. [deep]({ONE})": f"7. [deep]({link(ONE)})",
}


@pytest.mark.parametrize("report", KEPT)
def test_a_report_keeps_its_numbers_titles_and_links(report):
    assert KEPT[report] in html_of(report)


# Each @ becomes a word and each % a number. None repeats, so no other can hide its loss.
LINE_STARTS = ["", "", "", "\n", "\n", "# ", "> ", "- ", "%. ", "    ", "| ", "``` ", "~~~"]
PHRASES = [
    *("@", " @ ", "%", "[%]", "[%][%]", "[@]: @", "[@][@]", "[^%]", "[^%]: @", "[citation:@](@)"),
    *("[%]: https://example.com/@", '[@](https://example.com/@ "@")', "![@](@)", "<@>", "`@|@`"),
    *("https://example.com/@", "$@_@$", "$$@$$", "**@**", "| @ | @ | @", "\n|-|-|\n@|@|@"),
    *("[", "]", "](", ")", ":", "*", "_", "~", "`", "|", "$", "\\", '"', "<!--", "\n```", " "),
]
lines = st.tuples(st.sampled_from(LINE_STARTS), st.lists(st.sampled_from(PHRASES), max_size=5))


@st.composite
def reports_with_their_words(draw):
    shape = "\n".join(start + "".join(rest) for start, rest in draw(st.lists(lines, max_size=8)))
    letter = draw(st.sampled_from("wé港ب"))
    words = []

    def new_word(slot):
        number = str(100 + len(words))
        words.append(number if slot[0] == "%" else f"{letter}{number}{letter}")
        return words[-1]

    return re.sub("[@%]", new_word, shape), words


def readable_in(html):
    """The page's text, its links' addresses and the numbers of its lists."""
    markup = Markup(html)
    numbers = [attrs.get("value", "") for tag, attrs in markup.tags if tag == "li"]
    addresses = [each for each in markup.links if not each.startswith("#")]
    return " ".join([unescape(re.sub("<[^>]*>", "", html)), *addresses, *numbers])


@settings(max_examples=400)
@given(reports_with_their_words())
def test_every_letter_and_digit_is_on_the_page_or_in_an_address(case):
    report, words = case
    html = html_of(report)
    readable = readable_in(html)
    assert [word for word in words if word not in readable] == []
    assert not re.search("[\ue000-\uf8ff]", html), "a stand-in reached the page"


def test_each_paragraph_has_its_own_direction():
    assert '<p dir="auto">Dues' in render_report("# مرفأ\n\nDues changed by -5%.").html


def test_a_passage_is_marked_across_emphasis_and_lines():
    html = html_of("**Grade:** B\nnow, and grade: b", "grade: b now")
    assert re.findall("<mark>([^<]*)", html) == ["Grade:", " B", "now"]
    assert html.count("br-hit") == 1


def test_only_a_long_report_has_contents():
    sections = [f"## Part\n\n{'word ' * 200}\n\n" for _ in range(5)]
    assert render_report("".join(sections[:2]), hits=Hits()).contents == []
    assert len({each.id for each in render_report("".join(sections), hits=Hits()).contents}) == 5


def test_a_fragment_has_the_same_text_with_no_ids_and_no_contents():
    report = "[Go](#part) fell.[^1]\n\n[^1]: Accounts.\n\n" + f"## Part\n\n{'word ' * 200}\n\n" * 5
    whole = render_report(report, [Phrase("fell")], Hits())
    fragment = render_report(report, [Phrase("fell")])
    assert whole.contents
    assert fragment.contents == []
    assert [tag for tag, attrs in Markup(fragment.html).tags if "id" in attrs] == []
    assert Markup(fragment.html).links == []
    assert "<mark>fell</mark>" in fragment.html
    assert readable_in(fragment.html) == readable_in(whole.html)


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
