"""The demo's reports. The text is model-written and every figure in it is made up."""

from random import Random

LOCAL_NOTICES = {
    "athens": "Η Αθήνα αυξάνει τα νυχτερινά δρομολόγια από τον Μάρτιο.",
    "osaka": "大阪市は三月から深夜バスを増便します。",
    "cairo": "تزيد القاهرة رحلات الحافلات الليلية اعتباراً من مارس.",
    "kyiv": "Київ збільшує кількість нічних рейсів із березня.",
    "pune": "पुणे में मार्च से रात की बसें बढ़ेंगी।",
}
PASSAGE = (
    "The overhead wires on the harbour line carry the buses' charging load at night, which "
    "spared the operator a second substation."
)

_OBSERVATIONS = (
    "Boardings after midnight rose by {n}% once the interval fell to twenty minutes.",
    "Battery range dropped by {n}% on the coldest nights, so a spare bus waits at the depot.",
    "Shift workers make {n}% of the trips, most of them to the hospital and the freight yard.",
    "Missed connections fell by {n}% after departures were timed to the last trains.",
    "Energy cost per kilometre is {n}% below diesel, before the chargers are paid for.",
    "Drivers report that {n}% of the stops have no working light.",
)


def report(city: str, routes: int) -> str:
    random = Random(city)  # noqa: S311 - sample data
    name = city.title()
    share = random.randint(35, 90)
    parts = [
        f"# Night buses in {name}",
        f"**{share}% of {name}'s night kilometres are electric.** The network has {routes} routes, "
        "and what limits it is charging time at the depot rather than the size of the fleet.",
        "| Year | Night boardings | Electric share |\n|---|---|---|\n"
        + "\n".join(
            f"| {year} | {random.randint(400, 900)},000 | {share - 9 * (2025 - year)}% |"
            for year in (2023, 2024, 2025)
        ),
    ]
    if city in LOCAL_NOTICES:
        parts += ["The operator's own notice session:", f"> {LOCAL_NOTICES[city]}"]
    for route in range(1, routes + 1):
        findings = (
            text.format(n=random.randint(4, 38)) for text in random.sample(_OBSERVATIONS, 4)
        )
        parts += [f"## Route N{route}", "\n".join(f"- {finding}" for finding in findings)]
        if city == "tallinn" and route == routes - 2:
            parts.append(PASSAGE)
    parts += ["## Sources", f"1. [Operator's annual report](https://example.com/{city}/annual)"]
    return "\n\n".join(parts) + "\n"
