"""Supplier reviews, as different runs of one prompt would write them.

The text is model-written, and every company and figure in it is made up.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

_FIRST = (
    "alder",
    "birch",
    "cedar",
    "delta",
    "ember",
    "fjord",
    "garnet",
    "heron",
    "iris",
    "juniper",
)
_SECOND = ("castings", "freight", "foods", "optics", "paper", "plastics", "textiles")
_COUNTRIES = ("Brazil", "China", "Germany", "India", "Kenya", "Mexico", "Poland", "Türkiye")
_LABELS = ("**{}:** {}", "- **{}**: {}", "{}: **{}**", "| {} | {} |")
_TOPICS = ("Finances", "Operations", "Quality", "Labour", "Logistics", "Environment")
_ENGLISH = (
    "Order intake rose by {n}% over the year, mostly from two long-standing customers.",
    "The main plant runs at {n}% of capacity, and a second line is planned but not yet financed.",
    "An audit in spring found {n} minor deviations, all closed within the agreed period.",
    "A new export permit was issued after {n} days, which didn’t delay any shipment.",
    "Staff turnover stands at {n}%, a little above what the regional association reports.",
    "Late deliveries fell to {n} a quarter once the warehouse moved closer to the port.",
    "Energy makes up {n}% of costs, so margins follow the gas price with a short lag.",
    "Suppliers of raw material are paid after {n} days on average — later than last year.",
)
_CHINESE = (
    "全年订单量增长了{n}%，主要来自两家长期客户。",
    "主厂区的产能利用率为{n}%，第二条生产线已有规划，但资金尚未落实。",
    "春季审核发现{n}项轻微不符合项，均已在约定期限内整改完毕。",
    "员工流失率为{n}%，略高于地区行业协会公布的水平。",
    "仓库迁至港口附近之后，每季度的延迟交付降至{n}次。",
)
_ADVICE = {
    "low": ("Keep {name} on the preferred list.", "建议继续将{name}列为首选供应商。"),
    "medium": (
        "Renew with {name}, and review again in six months.",
        "建议与{name}续约，半年后复评。",
    ),
    "high": (
        "Find a second source before ordering from {name} again.",
        "再向{name}下单之前，应先找到备选供应商。",
    ),
}
_RISKS = (
    "{value}",
    "{value} [r2 web_search]",
    "{sign} {value}",
    "{value} - {why}",
    "{value} ({why})",
    "{value}. See the legal section. [citation:Court register](https://example.com/cases)",
)
_SIGNS = {"low": "🟢", "medium": "🟡", "high": "🔴"}
_WHY = {"low": "stable orders", "medium": "two large customers", "high": "short of cash"}
_REVENUES = (
    "{value}",
    "about {value} [1]",
    "{value} in 2025, up 4% on the year",
    "~{value} (audited)",
    "{value} [citation:Annual report 2025](https://example.com/annual)",
)
_MONTHS = ("March", "June", "September", "November")


@dataclass(frozen=True)
class Supplier:
    key: str
    country: str
    risk: str
    revenue: int  # In millions of dollars.
    is_sued: bool

    @property
    def name(self) -> str:
        return self.key.rpartition("-")[0].replace("-", " ").title()


def supplier(number: int, run: int = 1) -> Supplier:
    """A later run rates a few of them differently."""
    random = Random(number)  # noqa: S311 - sample data
    key = f"{random.choice(_FIRST)}-{random.choice(_SECOND)}-{number:04}"
    risk = random.choices(("low", "medium", "high"), (60, 30, 10))[0]
    if run > 1 and number % 41 == 7:
        risk = "medium" if risk == "high" else "high"
    is_sued = random.random() < (0.3 if risk == "high" else 0.03)
    return Supplier(key, random.choice(_COUNTRIES), risk, random.randint(4, 2_400), is_sued)


def review(
    of: Supplier,
    chars: int,
    *,
    chinese: bool = False,
    as_json: bool = False,
    is_untidy: bool = False,
) -> str:
    random = Random(of.key)  # noqa: S311
    revenue = f"${of.revenue / 1000:.2f}B" if of.revenue >= 1000 else f"${of.revenue}M"
    risk = of.risk.title() if random.random() < 0.2 else of.risk
    facts = {"Country": of.country, "Risk rating": risk, "Annual revenue": revenue}
    if is_untidy:
        facts = _padded(facts, random)
    legal = (
        "A former distributor has sued it over unpaid rebates."
        if of.is_sued
        else "No case is open."
    )
    conclusion = _ADVICE[of.risk][chinese].format(name=of.name)
    if as_json:
        members = {name.lower().replace(" ", "_"): value for name, value in facts.items()}
        return json.dumps(members | {"legal": legal, "conclusion": conclusion}, ensure_ascii=False)
    form = random.choice(_LABELS)
    labels = "\n".join(form.format(*pair) for pair in facts.items())
    if form.startswith("|"):
        labels = f"| Fact | Value |\n|---|---|\n{labels}"
    if is_untidy and random.random() < 0.25:
        labels = _in_another_layout(facts, random)
    sentences = _CHINESE if chinese else _ENGLISH
    paragraphs = [
        ("" if chinese else " ").join(
            it.format(n=random.randint(3, 60)) for it in random.sample(sentences, 4)
        )
        for _ in range(12)
    ]
    count = max(1, round((chars - 600) / len(_TOPICS) / (len(paragraphs[0]) + 2)))
    parts = [
        f"# Supplier review: {of.name}",
        labels,
    ]
    for index, topic in enumerate(_TOPICS, 1):
        parts += [f"## {index}. {topic}", *random.choices(paragraphs, k=count)]
    source = f"https://example.com/{of.key}"
    parts += [
        f"## 7. Legal\n\n{legal} [citation:Court register]({source}/cases)",
        f"## {'八、结论' if chinese else '8. Conclusion'}\n\n{conclusion}",
        f"## Sources\n\n[1] {source}/annual-report - Annual report\n[2] {source}/audit - Audit",
    ]
    return "\n\n".join(parts)


def _padded(facts: Mapping[str, str], random: Random) -> dict[str, str]:
    """Adds the signs, remarks and citations that real models put around a value."""
    risk, revenue = facts["Risk rating"], facts["Annual revenue"]
    year, month = random.randint(1995, 2024), random.randrange(len(_MONTHS))
    since = (f"{_MONTHS[month]} {year}", f"{year}-{3 * month + 2:02}", f"{year}-0{month + 3}-15")
    words = {"value": risk, "sign": _SIGNS[risk.lower()], "why": _WHY[risk.lower()]}
    is_published = random.random() > 0.03
    return {
        **facts,
        "Risk rating": random.choice(_RISKS).format(**words),
        "Annual revenue": random.choice(_REVENUES).format(value=revenue)
        if is_published
        else "not published [2]",
        "Supplier since": random.choice(since),
    }


def _in_another_layout(facts: Mapping[str, str], random: Random) -> str:
    """Writes the facts in some way other than as lines of `Name: value`."""
    header = f"| {' | '.join(facts)} |\n{'|---' * len(facts)}|\n"
    tags = {name.lower().replace(" ", "_"): value for name, value in facts.items()}
    return random.choice(
        (
            " | ".join(f"**{name}:** {value}" for name, value in facts.items()),
            f"{header}| {' | '.join(facts.values())} |",
            "\n".join(f"**{name}** – {value}" for name, value in facts.items()),
            "\n".join(f"<{name}>{value}</{name}>" for name, value in tags.items()),
        )
    )
