"""Which kind a field is: a number, a date, a choice, a list or a text."""

import re
from collections import Counter
from collections.abc import Mapping

from batch_reader.service.db.calls import with_checkpoints
from batch_reader.service.query.functions import Function, parse_choices
from batch_reader.service.reports.entries import SECTIONS, Place
from batch_reader.service.values.choices.kind import GivenChoices, Words
from batch_reader.service.values.choices.reading import is_short
from batch_reader.service.values.choices.scales import is_a_step
from batch_reader.service.values.dates.kind import Days
from batch_reader.service.values.kind import Kind
from batch_reader.service.values.mentions import Mention
from batch_reader.service.values.numbers.kind import Amounts, usual_words
from batch_reader.service.values.numbers.units import top_of
from batch_reader.service.values.texts import RECORDS, TEXT, UNREAD_LIST

_CODES_SHARE = 0.2  # With so many values such as `007`, the others' digits are no amounts either.
_RECORDS_SHARE = 0.1
_LEAST_SENTENCES = 3  # From which alone a kind is told.
_A_CODE = re.compile(r"0[0-9]|[0-9]++-?[A-Za-z][-\w]*[0-9]")
_OPENS_A_BLOCK = re.compile(
    r"[^\n:：]{1,60}+(?:[:：].*\n\s*+[^\n:：]{1,60}+[:：])|.*[:：]\**+(?:\n|$)"
)
_AN_ADDRESS = re.compile(r"<?(?:https?://|www\.|/\w|[\w.+-]++@[\w-]++\.\w)")
_A_LETTER = re.compile(r"[(\[]?[A-J][)\]]?(?:$|[.,:;) ](?![a-z]))")
_LETTERS = GivenChoices(choices=parse_choices(tuple("ABCDEFGHIJ")))


def kind_of(mentions: Mapping[Mention, int], function: Function | None) -> Kind:
    """From each report's likeliest mention, with the number of reports."""
    if function and function.name == "choice":
        return GivenChoices(choices=parse_choices(function.arguments))
    if function and function.name == "date":
        return Days.of(mentions)
    if function:
        amounts = Amounts.of(mentions)
        return amounts.in_unit(*function.arguments) if function.arguments else amounts
    stated = {mention: count for mention, count in mentions.items() if not mention.is_unstated}
    named = {
        mention: count for mention, count in stated.items() if mention.where.place < Place.SENTENCE
    }
    in_sentences = sum(stated.values()) - sum(named.values())
    if in_sentences >= max(_LEAST_SENTENCES, sum(named.values())):
        kind = _likely_kind(stated, mentions)
        if kind.is_checked:
            return kind
        letters = sum(count for mention, count in stated.items() if _A_LETTER.match(mention.line))
        if 2 * letters > sum(stated.values()):
            return _LETTERS
    return _likely_kind(named, mentions)


def _likely_kind(voters: Mapping[Mention, int], mentions: Mapping[Mention, int]) -> Kind:
    """The kind that the shapes of `voters` suggest. Its unit or format comes from all mentions."""
    shapes, harmless = Counter[str](), usual_words(voters)
    for mention, count in with_checkpoints(voters.items()):
        shapes[_shape_of(mention, harmless)] += count
    half = shapes.total() / 2
    if shapes["records"] and shapes["records"] >= _RECORDS_SHARE * shapes.total():
        return RECORDS
    if shapes["date"] > shapes["number"] and shapes["date"] + shapes["year"] > half:
        return Days.of(mentions)
    if shapes["number"] + shapes["year"] > half and shapes["code"] < _CODES_SHARE * shapes.total():
        return Amounts.of(mentions)
    # A lone bullet is a list of one only beside enough real lists.
    if shapes["list"] + shapes["bullet"] > half and 4 * shapes["list"] > shapes["bullet"]:
        return UNREAD_LIST
    words = Words.of(voters)
    are_short = shapes.total() - shapes["prose"] - shapes["list"] > half
    return words if words.scale or are_short else TEXT


def _shape_of(mention: Mention, harmless: frozenset[str]) -> str:
    if mention.is_of_records:
        return "records"
    if mention.day and mention.day.leads:
        return "year" if mention.day.is_a_year else "date"
    if _is_a_number(mention, harmless):
        return "code" if _A_CODE.match(mention.text) else "number"
    if mention.is_a_list:
        return "list"
    if mention.text.startswith(("- ", "* ")):
        return "bullet"
    return "word" if _is_short(mention) else "prose"


def _is_a_number(mention: Mention, harmless: frozenset[str]) -> bool:
    """`Buy at $42` and `High (80%)` are choices, whatever most values say."""
    amount = mention.amount
    if amount is None or amount.leads:
        return amount is not None
    if mention.digest or not _is_short(mention):
        return False
    is_usual = amount.unknown and amount.unknown <= harmless and not is_a_step(mention.choice)
    return bool(top_of(amount.unit) or is_usual)


def _is_short(mention: Mention) -> bool:
    if mention.line.startswith(("|", "#", "```")) or _AN_ADDRESS.match(mention.line):
        return False
    opens_a_block = mention.where.place not in SECTIONS and _OPENS_A_BLOCK.match(mention.text)
    return not opens_a_block and is_short(mention.choice)
