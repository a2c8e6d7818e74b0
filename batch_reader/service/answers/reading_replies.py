"""From a model's text, which is as untrusted as the report, to an answer and a quote."""

import re

from batch_reader.service.answers.questions import NOT_STATED, PutQuestion
from batch_reader.service.answers.quotes import closest_passage
from batch_reader.service.fields.deciding import Field
from batch_reader.service.reports.choices import Choices
from batch_reader.service.reports.fields import Report
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.shortening import clipped
from batch_reader.service.reports.wrapping import bare, first_line
from batch_reader.service.table.replies import Reply
from batches.stored import storable

MAX_ANSWER_CHARS = 500

_READ_CHARS = 20_000  # Of what follows a model's thinking.
_ANSWER = [Name("Answer"), Name("答案"), Name("回答")]
_QUOTE = [Name("Quote"), Name("引用")]
_QUOTE_LABEL = re.compile(r"[*_]*+(?<![a-z])(?:quote|引用)[*_]*+ ?[:：]", re.IGNORECASE)
_UNSAID = Choices([[NOT_STATED, "not mentioned", "not specified", "n/a", "未提及", "未说明"]])
_ONLY_UNSAID = Choices([["unknown", "null", "未知"]])


class Unusable(Exception):
    """The message is the cause, in words of our own."""


def read_reply(text: str, question: PutQuestion, parts: list[str], *, was_cut_off: bool) -> Reply:
    said = storable(text.rpartition("</think>")[2].strip()[:_READ_CHARS])
    if not said:
        raise Unusable("an empty reply")
    # A quoted line of the report may say `Answer:` too.
    head, *quoted = _QUOTE_LABEL.split(said, maxsplit=1)
    if (was_cut_off or len(said) == _READ_CHARS) and not quoted:
        raise Unusable("a reply that did not end")
    answer = _answer(_value(head, question) or _value(said, question) or "", head, question)
    evidence = Report(f"Quote: {quoted[0].lstrip('*_')}" if quoted else said).find(_QUOTE)
    quote = closest_passage(evidence.value, parts) if evidence and answer else None
    return Reply(answer, quote, is_cut_short=len(parts) > 1)


def _value(text: str, question: PutQuestion) -> str | None:
    report = Report(text)
    if question.kind is None:
        found = report.find(_ANSWER)
        return found.value if found else None
    cell = Field(question.kind, {}).cell(report.mentions(_ANSWER, thorough=True))
    return cell.mention.text if cell.mention else None


def _answer(value: str, head: str, question: PutQuestion) -> str | None:
    line = bare(first_line(value or head))  # A bare "Yes." needs no label to be understood.
    if question.choices and (choice := question.choices.leading(line)):
        return choice
    if _UNSAID.leading(line) or _ONLY_UNSAID.named(line.rstrip(".。")):
        return None
    if question.choices:
        raise Unusable("a reply that fits no choice")
    if not value:
        raise Unusable("a reply without an answer line")
    return clipped(" ".join(value.split()), MAX_ANSWER_CHARS)
