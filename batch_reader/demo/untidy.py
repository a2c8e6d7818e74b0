"""A review's facts as real models write them: padded, marked, and each time somewhere else."""

from collections.abc import Mapping
from random import Random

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


def padded(facts: Mapping[str, str], random: Random) -> dict[str, str]:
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


def elsewhere(facts: Mapping[str, str], random: Random) -> str:
    """Not as lines of `Name: value`."""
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
