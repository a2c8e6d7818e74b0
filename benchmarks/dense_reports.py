"""Seeded reports that are as dense with labels, tables and headings as models' own are."""

import random

_WORDS = """
the of and a to in is that for with as on by from this which supplier audit delay contract risk
revenue decision score margin shipment quality board customer review plant rating policy — “late”
""".split()  # noqa: SIM905
_FACTS = ("Country", "Sector", "Owner", "Contact", "Main plant", "Auditor")
_PARTS = ("Finance", "Delivery", "Quality", "Governance", "Security")
_DECISIONS = ("Renew", "Renew", "Renegotiate", "Replace", "Renew with conditions")


def report(seed: int, sections: int = 1) -> str:
    """Of about 1,800 characters and 30 labels. Each further section adds 500 and 4."""
    choose = random.Random(seed)

    def words(count: int) -> str:
        return " ".join(choose.choices(_WORDS, k=count)).capitalize()

    lines = [f"# Review of supplier {seed}", "", f"> {words(14)}.", "", "## Profile", ""]
    lines += [f"- **{name}:** {words(2)}" for name in _FACTS]
    lines += [f"- **Annual revenue:** ${choose.randint(5, 900)}M (FY2024) [1]", ""]
    lines += ["## Scores", "", "| Criterion | Score | Why |", "|---|---|---|"]
    lines += [f"| {part} | {choose.randint(2, 9)}/10 | {words(7)} |" for part in _PARTS]
    for number in range(1, sections + 1):
        lines += ["", f"## {number}. {words(2)}", "", f"{words(22)}: {words(16)}.", ""]
        lines += [f"- **{words(2)}**: {words(11)} ({choose.randint(1, 99)}%)." for _ in range(3)]
    lines += ["", "## Conclusion", "", f"{words(24)}. The decision rests on {words(6)}.", ""]
    lines += [
        f"**Risk rating:** {choose.choice(('Low', 'Medium', 'High'))} — {words(6)}",
        f"**Overall score:** {choose.randint(30, 95) / 10}/10",
        f"**Decision:** {choose.choice(_DECISIONS)}",
        "",
        f"[1] https://example.com/{seed} - {words(4)}",
    ]
    return "\n".join(lines)
