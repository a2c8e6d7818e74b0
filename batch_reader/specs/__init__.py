"""The six tools, for any framework: each is a name, a text, its arguments and an answer."""

from collections.abc import Iterable

from batch_reader.specs import batches, items, read, search, summary, table, wording
from batch_reader.specs.spec import Spec

# In the order in which a model should reach for them.
SPECS: dict[str, Spec] = {
    each.SPEC.name: each.SPEC for each in (batches, summary, table, items, search, read)
}


def guidance(names: Iterable[str] = SPECS, reach: str = wording.IN_A_THREAD) -> str:
    """Text for a system prompt, about these tools alone."""
    chosen = set(names)
    points = [spec.guidance for name, spec in SPECS.items() if name in chosen]
    heading = "To answer questions about a batch's stored results in few tool calls:"
    return "\n- ".join([heading, *points, *wording.ADVICE]).replace(wording.REACH, reach)
