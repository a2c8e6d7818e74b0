"""`batch-reader ask`: a question for every selected report, with no limit on count or time."""

import asyncio
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from batch_reader.cli.answer_file import AnswerFile
from batch_reader.cli.connecting import open_batches, progress
from batch_reader.cli.models import chat_model, named_model
from batch_reader.cli.tables import TableOutput
from batch_reader.conf import get_settings
from batch_reader.service.answers import sending
from batch_reader.service.answers.asking import Asking
from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.remembering import AnswerMemory
from batch_reader.service.answers.respondent import Respondent
from batch_reader.service.db.calls import patient
from batch_reader.service.errors import Explained
from batch_reader.site.home import home


def run(
    batch: str,
    baseline: str | None,
    question: str | None,
    choices: list[str] | None,
    fill: str | None,
    many: bool,
    model: str | None,
    yes: bool,
    **given: Any,
) -> None:
    put = PutQuestion.parse(question, choices, fill, many)
    output = TableOutput.parse(given, batch, baseline)
    session, found, compared = open_batches(batch, baseline)
    given["baseline_batch_id"] = compared and compared.id
    asking = session.asking(found.id, put, given, Respondent(chat_model(named_model(model))))
    with _answers_on_disk() as asking.sender.memory:
        with progress("Selecting the reports"):
            asking.select((output.request, given["output"]), offset=output.request.offset)
        if len(asking.requests) > get_settings().ASK_MAX_REPORTS and not yes:
            _confirm(asking)
        _ask(asking)
    output.put(asking.join())


@contextmanager
def _answers_on_disk() -> Iterator[AnswerMemory]:
    path = home() / "answers.sqlite3"
    try:
        with closing(AnswerFile(path)) as cache:
            yield AnswerMemory(cache)
    except sqlite3.Error as error:
        raise OSError(f"The answers cannot be kept in {path}: {error}.") from None


def _confirm(asking: Asking) -> None:
    print(
        f"This sends {asking.size} to the model's provider. Go on? [y/N] ",
        end="",
        file=sys.stderr,
        flush=True,
    )
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print(file=sys.stderr)
        raise ImproperlyConfigured(
            "Nothing was asked. Narrow with --where or --sample, or give --yes."
        )


def _ask(asking: Asking) -> None:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    sending.logger.disabled = True  # It would only repeat the command's own error.
    kept_before = len(asking.replies.by_position)
    is_shown = sys.stderr.isatty() and bool(asking.pending)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=Console(stderr=True), disable=not is_shown) as bar:
            task = bar.add_task("Asking", total=len(asking.pending))
            with patient(
                on_progress=lambda done, total: bar.update(task, completed=done, total=total)
            ):
                asyncio.run(asking.ask())
    except KeyboardInterrupt:
        print(f"Stopped. {_how_to_go_on(kept_before + asking.sender.new_answers)}", file=sys.stderr)
        raise
    except Explained as failure:
        advice = _how_to_go_on(kept_before + asking.sender.new_answers)
        raise Explained(f"{failure} {advice}") from None


def _how_to_go_on(kept: int) -> str:
    if not kept:
        return "There is no answer yet. The same command tries again."
    answers = "1 answer is" if kept == 1 else f"{kept:,} answers are"
    return f"{answers} kept, and the same command goes on from there."
