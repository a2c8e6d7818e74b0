"""Joining templates that differ in one place, where many different names stand.

It depends only on the set of templates, never on their order.
"""

from collections.abc import Callable, Iterator

from batch_reader.service.causes.patterns import patterns_by_rank
from batch_reader.service.causes.template_store import TemplateStore
from batch_reader.service.db.calls import with_checkpoints

NO_GROUP = 0  # In place of a digest, for what there was no time to group.

# Each round can find one more place that varies. It also samples afresh from what is left, and so
# finds the small causes that a large one had crowded out of the sample.
_ROUNDS = 3


def joining_rounds(
    templates: TemplateStore, sample_size: int, is_out_of_time: Callable[[], bool]
) -> Iterator[dict[int, int]]:
    """For each round, the new digest of each template that it changed.

    Out of time, a round still joins as many templates as a sample has, so that there are groups
    to show. The others become NO_GROUP: left as they are, each would pass for a cause of its own.
    """
    for _ in range(_ROUNDS):
        patterns = patterns_by_rank(templates.sample(sample_size))
        if not patterns:
            return
        joined, changes = TemplateStore(), dict[int, int]()
        gives_up = False
        for count, (number, template, rank) in enumerate(with_checkpoints(templates, every=50)):
            if count % sample_size == 0:
                gives_up = is_out_of_time() and count > 0
            if gives_up:
                changes[number] = NO_GROUP
                continue
            slotted = patterns[rank].without_name(template) if rank in patterns else template
            if (new_number := joined.add(slotted, rank)) != number:
                changes[number] = new_number
        yield changes
        templates = joined
