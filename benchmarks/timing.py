import statistics
import time
from collections.abc import Callable

missed: list[str] = []


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def interleaved(*works: Callable[[], object], rounds: int) -> list[float]:
    """The median time of each, taking turns, after one round to warm up."""
    timings = [[seconds(work) for work in works] for _ in range(rounds + 1)][1:]
    return [statistics.median(column) for column in zip(*timings, strict=True)]


def report(label: str, figure: str, met: bool | None = None) -> None:
    if met is False:
        missed.append(label)
    print(f"  {label:<44} {figure}{ {None: '', True: '  ok', False: '  MISSED'}[met] }", flush=True)


def faster(label: str, ours: float, baseline: float, *, at_least: float | None = None) -> None:
    ratio = baseline / ours
    target = "" if at_least is None else f"; at least {at_least}"
    figure = f"{ratio:6.1f} times faster ({_both(ours, baseline)}{target})"
    report(label, figure, None if at_least is None else ratio >= at_least)


def as_long(label: str, ours: float, baseline: float, *, at_most: float | None = None) -> None:
    ratio = ours / baseline
    target = "" if at_most is None else f"; at most {at_most}"
    figure = f"{ratio:6.2f} times as long ({_both(ours, baseline)}{target})"
    report(label, figure, None if at_most is None else ratio <= at_most)


def _both(ours: float, baseline: float) -> str:
    return f"{ours * 1000:,.2f} ms against {baseline * 1000:,.2f}"
