"""From a model's text, which is as untrusted as the report, to answers and their quotes."""

import re
from typing import NamedTuple

from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.quotes import closest_passage
from batch_reader.service.reports.blocks import find_blocks
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.scanner import Report
from batch_reader.service.table.deciding import Field
from batch_reader.service.table.replies import Reply
from batch_reader.service.text.emphasis import plain
from batch_reader.service.text.shortening import clipped
from batch_reader.service.text.wrapping import bare, first_line
from batch_reader.service.values.choices.given import Choices
from batch_reader.service.values.fields import mentions_in
from batch_reader.service.values.mentions import mention_of
from batches.stored import storable

MAX_ANSWER_CHARS = 500
MAX_ANSWERS = 50  # To a question that has many.
OTHER = "other"

_READ_CHARS = 20_000  # Of what follows a model's thinking.
_ANSWER = [Name("Answer"), Name("答案"), Name("回答")]
_QUOTE = [Name("Quote"), Name("引用")]
_LABEL = re.compile(
    r"""^[ \t>#*_-]*+ (?:\d++[.)]\ [*_]*+)? (?:final\ )? (answer|答案|回答|quote|引用) (?:\ \d++)?
    [*_]*+ \ ?[:：] (?:[*_]++(?!\S))?""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_QUOTE_IN_MID_LINE = re.compile(r"[ ,;|]++[*_]*+(?:Quote|引用)[*_]*+ ?[:：][*_]*+")
# Not every answer that starts like these is one: `Unknown attackers`, `No data encryption`.
_UNSAID = re.compile(
    r"""(?: not\ (?:\w++(?<=ly)\ )? (?:stated|mentioned|specified) | n/a ) \b
    | (?: unknown | unclear | null | not\ (?:given|provided|available|applicable|found|known)
        | (?:there\ is\ )? (?:no|insufficient|not\ enough)\ (?:relevant\ |specific\ |such\ )?
          (?:information|mention|data|details|answer|idea) )
      (?: $ | \ ?[.,;(–—] | \ -\s
        | \ (?:is|was|are|in|from|on|of|about|given|provided|available)\b )
    | (?:the|this)\ (?:report|text|document)\ (?: (?:gives|makes)\ no | (?:does\ not|doesn['’]t)
        \ (?:\w+ly\ )? (?:say|state|tell|mention|specify|give|provide|contain|indicate|address) ) \b
    | it\ (?:does\ not|doesn['’]t)\ (?:say|state|tell|mention|specify)\b
    | (?:(?:i|it)\ )? (?:cannot|can['’]t|unable\ to|no\ way\ to)\ (?:be\ )?
      (?:determined?|tell|say|answer(?:ed)?|know)\b
    | (?:报告|文)?中?(?:未|没有)(?:提及|提到|说明|给出|提供) | 无法(?:确定|判断) | 未知。?$""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"(?:no, |(?:i['’]m |i am )?sorry,? (?:but )?)?i(?: am|['’]m)? "
    r"(?:cannot|can['’]t|won['’]t|will not|unable to|not able to) (?:help|assist|comply|do)",
    re.IGNORECASE,
)
_A_REASON = re.compile(r"[,，]| (?:it|the|they|there|because|as|since)\b")
_AS_IN_JSON = {"true": "yes", "false": "no"}


class Unusable(Exception):
    """The message is the cause, in words of our own."""


class _Pair(NamedTuple):
    answer: str
    evidence: str | None


def read_reply(text: str, question: PutQuestion, parts: list[str]) -> Reply:
    said = without_thinking(text)
    pairs = _pairs(said, parts, is_many=question.is_many) or [_in_another_form(said, question)]
    quotes: dict[str, str] = {}
    for answer, evidence in _many(pairs, question) if question.is_many else _one(pairs, question):
        if not quotes.get(answer):
            quotes[answer] = closest_passage(evidence or "", parts) or ""
    return Reply(tuple(quotes), tuple(quotes.values()), is_cut_short=len(parts) > 1)


def without_thinking(text: str) -> str:
    thoughts = [block for block in find_blocks(text, 0, len(text)) if block.language is None]
    said = text[thoughts[-1].end if thoughts else 0 :].strip()
    if not said:
        raise Unusable("an empty reply")
    if len(said) > _READ_CHARS:
        raise Unusable("a reply that did not end")
    return storable(said)


def _pairs(said: str, parts: list[str], *, is_many: bool) -> list[_Pair]:
    """Each `Answer:` line, with the `Quote:` that follows it or that all start with."""
    _, *labelled = _LABEL.split(said)
    is_quote = [label.lower() in ("quote", "引用") for label in labelled[::2]]
    values = labelled[1::2]
    pairs = []
    for index, value in enumerate(values):
        if is_quote[index]:
            continue
        beside = index - 1 if is_quote[0] else index + 1
        if beside < len(values) and is_quote[beside]:
            pairs.append(_Pair(value, _paragraph(values[beside])))
        elif len(halves := _QUOTE_IN_MID_LINE.split(value, maxsplit=1)) == 2:
            pairs.append(_Pair(halves[0], _paragraph(halves[1])))
        elif not (pairs and is_quote[index - 1]):
            pairs.append(_Pair(value, None))
        else:  # A quoted line of the report may say `Answer:` too.
            is_the_next_line = values[index - 1].count("\n") == 1 and not is_many
            line = f"Answer: {first_line(value)}"
            if not (is_the_next_line or any(line in part for part in parts)):
                pairs.append(_Pair(value, None))
    return pairs


def _paragraph(value: str) -> str:
    return value.strip().partition("\n\n")[0].removesuffix("```")


def _in_another_form(said: str, question: PutQuestion) -> _Pair:
    """JSON, tags or a sentence. A bare "Yes." needs no label to be understood."""
    report = Report(said.replace('": null', '": "null"'))  # To a report, that is no value.
    found, evidence = report.likeliest(_ANSWER), report.likeliest(_QUOTE)
    answer = found.value if found else ""
    if question.kind and not question.is_many:
        cell = Field(question.kind, {}).cell(mentions_in(report, _ANSWER))
        answer = cell.mention.text if cell.mention else answer
    if not (answer or question.choices or _UNSAID.match(bare(first_line(said)))):
        raise Unusable("a reply without an answer line")
    return _Pair(answer or said, evidence.value if evidence else None)


def _one(pairs: list[_Pair], question: PutQuestion) -> list[_Pair]:
    """The last, since those before it are drafts."""
    value, evidence = pairs[-1]
    answer = _answer(value, question.choices)
    return [_Pair(answer, evidence)] if answer else []


def _many(pairs: list[_Pair], question: PutQuestion) -> list[_Pair]:
    """One that fits no choice is `other` if that is one, and is else left out."""
    choices, answered, misfit = question.choices, [], None
    for value, evidence in pairs[:MAX_ANSWERS]:
        try:
            answer = _answer(first_line(value), choices, unsaid=("none", "nothing"))
        except Unusable as why:
            answer, misfit = choices.named(OTHER) if choices else None, why
        if answer:
            answered.append(_Pair(answer, evidence))
    if misfit and all(pair.answer == OTHER for pair in answered):
        raise misfit
    return answered


def _answer(value: str, choices: Choices | None, unsaid: tuple[str, ...] = ()) -> str | None:
    """None if the report does not say."""
    line = bare(first_line(value)).rstrip(".。")
    if choices and (choice := choices.named(line) or choices.named(_AS_IN_JSON.get(line, ""))):
        return choice
    leading = choices.leading(line) if choices else None
    if _UNSAID.match(line) or line.lower() in unsaid:
        return leading if leading and _UNSAID.match(leading) else None
    if not line or _REFUSAL.match(line):
        raise Unusable("a refusal" if line else "a reply without an answer line")
    if choices is None:
        text = _paragraph(value)
        return clipped(" ".join((plain(text) or text).split()), MAX_ANSWER_CHARS)
    if leading is None or not _is_all_that_it_says(leading, value, choices):
        raise Unusable("a reply that fits no choice")
    return leading


def _is_all_that_it_says(choice: str, value: str, choices: Choices) -> bool:
    """`Reject and resubmit` is no `reject`, and `No lawsuits` no `no`."""
    mention = mention_of(value.strip())
    without_a_reason = _A_REASON.split(mention.choice)[0].removeprefix("Option ")
    return choice in map(choices.named, (mention.choice, mention.shorter, without_a_reason))
