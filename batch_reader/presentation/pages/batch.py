"""A batch at a glance."""

from dataclasses import dataclass

from batch_reader.service.session import Session
from batch_reader.service.summary.summary import summarize
from batch_reader.service.summary.timeline import Period, timeline

CAUSES_SHOWN = 8  # Of each list. The rest are folded away.


@dataclass(frozen=True)
class Bar:
    """In percent of the chart. Failures stand on the axis, where a few are still seen."""

    period: Period
    x: str
    width: str
    failed_y: str
    failed: str
    succeeded_y: str
    succeeded: str


class BatchOverview:
    def __init__(self, session: Session, batch_id: str) -> None:
        self.summary = summary = session.read_batch(batch_id, summarize)
        self.stop_reasons = list(summary.stop_reasons.items())
        self.rows = sum(summary.counts.values())
        self.unverified_without_success = (
            summary.acceptance["unverified"] - summary.acceptance_of_succeeded["unverified"]
        )
        self.periods = session.read_batch(batch_id, timeline)
        self.tallest = max((each.succeeded + each.failed for each in self.periods), default=0)
        self.worst = max(self.periods, key=lambda each: each.failed, default=None)
        self.bars = [self._bar(index, period) for index, period in enumerate(self.periods)]

    def _bar(self, index: int, period: Period) -> Bar:
        step = 100 / len(self.periods)
        failed, succeeded = (100 * n / self.tallest for n in (period.failed, period.succeeded))
        shares = (
            index * step,
            0.85 * step,
            100 - failed,
            failed,
            100 - failed - succeeded,
            succeeded,
        )
        return Bar(period, *(f"{share:.2f}%" for share in shares))
