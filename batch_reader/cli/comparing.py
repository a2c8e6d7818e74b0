"""A batch beside its baseline, for a person at a terminal."""

from collections.abc import Sequence

from batch_reader.presentation.agreement_wording import about_accuracy, as_percent, scores_by_value
from batch_reader.presentation.pages.comparison import (
    AgreementPanel,
    ComparisonPanel,
    Grid,
    LinkedCount,
)
from batch_reader.presentation.terminal import paragraph, rendered_table
from batch_reader.presentation.wording import rounded
from batch_reader.service.text.shortening import printable

_WIDEST_GRID = 12  # Values.


def comparison(panel: ComparisonPanel) -> None:
    print(printable(f"\nCompared with {panel.changes.baseline.name}"))
    print(f"  {_listed([count for count in panel.counts if count.items])}")
    for field in panel.changed_fields:
        print(printable(f"\n{field.name}: {field.changed.items:,} changed"))
        if field.changed.items:
            _grid(field.grid)
    if panel.agreement:
        _agreement(panel.agreement)
    elif panel.comparison.hint:
        print(f"\n{paragraph(panel.comparison.hint)}")


def _agreement(panel: AgreementPanel) -> None:
    found = panel.found
    print(printable(f"\n{found.column} against baseline.{found.against}"))
    print(f"  accuracy {as_percent(found.accuracy)}; {_listed(panel.counts)}")
    figures = {"mean absolute error": found.mean_absolute_error, "correlation": found.correlation}
    if told := [f"{name} {rounded(it)}" for name, it in figures.items() if it is not None]:
        print(f"  {', '.join(told)}")
    print(paragraph(about_accuracy(found), indent="  "))
    if panel.grid:
        print()
        _grid(panel.grid)
    if scores := [(value, items, *shares) for value, items, shares in scores_by_value(found)]:
        print(f"\n{rendered_table(('value', 'items', 'precision', 'recall', 'F1'), scores)}")


def _grid(grid: Grid) -> None:
    if len(grid.values) > _WIDEST_GRID:
        print("  It has too many values for a table here. A brief (--output) and --json have it.")
        return
    rows = [(value, *(count.items if count else 0 for count in row)) for value, row in grid.rows]
    print(rendered_table((grid.corner, *grid.values), rows))


def _listed(counts: Sequence[LinkedCount]) -> str:
    return ", ".join(f"{count.label.lower()}: {count.items:,}" for count in counts)
