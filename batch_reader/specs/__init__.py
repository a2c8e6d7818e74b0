"""The tools, for any framework: each is a name, a text, its arguments and an answer."""

from collections.abc import Iterable

from batch_reader.service.arguments import SAVE_AS
from batch_reader.specs import ask, batches, items, read, saving, search, summary, table, wording
from batch_reader.specs.spec import Spec

# In the order in which a model should reach for them.
SPECS: dict[str, Spec] = {
    each.SPEC.name: each.SPEC for each in (batches, summary, table, items, search, read)
}


def specs_for(*, asks: bool, saves: bool) -> dict[str, Spec]:
    """With a model there is a seventh tool, and with a folder three of them can save."""
    specs = SPECS | {spec.name: spec for spec in (saving.SUMMARIZE, saving.TABULATE) if saves}
    if asks:
        specs[ask.SPEC.name] = ask.SAVING_SPEC if saves else ask.SPEC
    return specs


def guidance(specs: Iterable[Spec] = SPECS.values(), reach: str = wording.IN_A_THREAD) -> str:
    """Text for a system prompt, about these tools alone."""
    order = list(specs_for(asks=True, saves=False))
    chosen = sorted(specs, key=lambda spec: order.index(spec.name))
    saves = any(SAVE_AS in spec.arguments for spec in chosen)
    heading = "To answer questions about a batch's stored results in few tool calls:"
    points = [
        *(spec.guidance for spec in chosen),
        *wording.ADVICE,
        wording.SAVING if saves else wording.EXPORTING,
    ]
    return "\n- ".join([heading, *points]).replace(wording.REACH, reach)
