"""A query's columns and conditions on rows that no database holds."""

from batch_reader.service.columns import built_in
from batch_reader.service.columns.column import RESULT
from batch_reader.service.db.scan import POSITION, Chunk
from batch_reader.service.language.query import Query
from batch_reader.service.table.page import cell


def chunk_of(reports, **columns):
    given = {built_in.BY_KEY[name.replace("_", " ")]: values for name, values in columns.items()}
    return Chunk({POSITION: range(len(reports)), RESULT: reports, **given})


def cell_of(report, column):
    (shown,) = Query.parse({"columns": [column]}).shown
    return cell(shown.values(chunk_of([report]))[0])


def meeting(where, reports, baseline=None, **columns):
    """The positions that meet it."""
    verdicts = zip(*verdicts_of(where, reports, baseline, **columns), strict=True)
    return [position for position, each in enumerate(verdicts) if all(each)]


def verdicts_of(where, reports, baseline=None, **columns):
    """Of each of its conditions. A baseline's report is False for a key that it lacks."""
    query = Query.parse({"where": [where], "baseline_batch_id": baseline and "old"})
    chunk, theirs = chunk_of(reports, **columns), chunk_of([it or None for it in baseline or ()])
    named = [column for condition in query.conditions for column in condition.columns]
    for column in {joined for each in named for joined in each.joined}:
        values = zip(column.in_baseline.values(theirs), baseline, strict=True)
        chunk.columns[column] = [None if report is False else value for value, report in values]
    return [condition.verdicts(chunk) for condition in query.conditions]
