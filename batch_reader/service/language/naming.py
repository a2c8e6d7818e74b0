"""From a column's name, as it was typed, to the column."""

import re
from collections.abc import Hashable

from batch_reader.service.arguments.splitting import is_quoted, split, unquoted
from batch_reader.service.columns import built_in, of_reports
from batch_reader.service.columns.column import Column
from batch_reader.service.columns.kinds import NAME, Kind
from batch_reader.service.errors import InvalidRequest, Unfit
from batch_reader.service.language.typed import FORMS, OPENING, Typed, parse_typed
from batch_reader.service.reports.names import Name, name_key

MATCH, TEXT, GROUP = SPECIAL = ("match", "text", "group")  # Each has a meaning of its own.
ANSWER, QUOTE = "answer", "quote"  # Columns only where a model was asked a question.
PREFIX = re.compile(r"\s*(baseline|report)\.(?=\s*\S)", re.IGNORECASE)

_LIKE_A_CALL = re.compile(r"[A-Za-z_]\w*\(.*\)", re.DOTALL)
_BASELINE_ANYWHERE = re.compile(r"(?<![\w.])baseline\.\s*\S", re.IGNORECASE)
_MAX_ALTERNATIVES = 10


def alternatives(text: str) -> list[str]:
    return split(text, "|", OPENING)


def report_names(text: str, argument: str) -> tuple[Name, ...]:
    """The names in `Conclusion|结论`."""
    names = tuple(Name(unquoted(without(each, "report"))) for each in alternatives(text))
    if len(names) > _MAX_ALTERNATIVES or not all(name.key for name in names):
        raise InvalidRequest(
            argument,
            f"named by words, with at most {_MAX_ALTERNATIVES} around |, such as Conclusion|结论. "
            f"Got: {text[:60]}",
        )
    return names


def is_baselines(text: str) -> bool:
    return without(text, "baseline") != text


def names_the_baseline(text: str) -> bool:
    """Also inside a typed column, a total or a condition."""
    return bool(_BASELINE_ANYWHERE.search(text))


def without(text: str, prefix: str) -> str:
    match = PREFIX.match(text)
    return text[match.end() :].strip() if match and match[1].lower() == prefix else text


def typed_in(text: str) -> Typed | None:
    """With a `baseline.` that stands before the typed column moved inside it."""
    typed = parse_typed(without(text, "baseline"))
    if typed and is_baselines(text):
        return typed._replace(inner=f"baseline.{without(typed.inner, 'baseline')}")
    return typed


class Namer:
    """Gives one query one `Column` for each name, so that none is worked out twice."""

    def __init__(self, *, has_baseline: bool, answers: Kind | None = None) -> None:
        self.match: Column | None = None  # Set by the first condition that looks for a passage.
        self.spellings: dict[Column, str] = {}
        self.fields: dict[Column, str] = {}  # For a report column, the names that it looks for.
        self.like_calls: dict[Column, str] = {}  # Such as `hour(x)`, each with its argument.
        self._named: dict[Hashable, Column] = {}
        self._has_baseline = has_baseline
        self._of_the_reply: dict[str, Column] = {}
        if answers:
            reply = (built_in.REPLY,)
            self._of_the_reply = {
                ANSWER: Column(ANSWER, answers, reply, lambda it: it and it.answer),
                QUOTE: Column(QUOTE, NAME, reply, lambda it: it and it.quote),
            }

    def column(self, text: str, argument: str, like: Typed | None = None) -> Column:
        """With `like`, a plain column is read as that typed one reads its own."""
        text = text.strip()
        if is_quoted(text) and is_baselines(unquoted(text)):
            text = unquoted(text)
        try:
            typed = typed_in(text) or (like and like._replace(inner=text))
        except Unfit as why:
            raise InvalidRequest(argument, "valid columns", f"In `{text[:80]}`, {why}") from None
        column = self._typed(text, typed, argument) if typed else self._plain(text, argument)
        self.spellings.setdefault(column, text)
        return column

    def _typed(self, heading: str, typed: Typed, argument: str) -> Column:
        inner = self._plain(typed.inner, argument, heading, typed)
        made = of_reports.typed_column(heading, inner, typed.reading)
        column = self._named.setdefault((typed.signature, inner), made)
        for known in (self.fields, self.like_calls):
            if inner in known:
                known[column] = known[inner]
        return column

    def _plain(
        self, text: str, argument: str, heading: str = "", typed: Typed | None = None
    ) -> Column:
        if in_baseline := is_baselines(text):
            if not self._has_baseline:
                raise InvalidRequest(
                    "baseline_batch_id", f"given, since {argument} has {text[:60]}"
                )
            text = "|".join(without(each, "baseline") for each in alternatives(text))
        parts = alternatives(text)
        keys = tuple(name_key(unquoted(part)) for part in parts)
        if any(map(OPENING.match, parts)):
            raise InvalidRequest(argument, f"one typed column around plain names, such as {FORMS}")
        if keys == (MATCH,) and self.match and not in_baseline:
            return self.match
        if len(keys) == 1 and keys[0] in SPECIAL:
            raise InvalidRequest(argument, _why_not(keys[0]))
        if in_baseline and not self._of_the_reply.keys().isdisjoint(keys):
            raise InvalidRequest(argument, f"without baseline.{text}: the baseline is not asked")
        known = built_in.BY_KEY | self._of_the_reply
        if not any(key in known for key in keys):
            return self._of_the_report(text, argument, heading, typed, in_baseline=in_baseline)
        if len(parts) == 1:
            column = known[keys[0]]
        else:
            either = [self.column(part, argument) for part in parts]
            column = self._named.setdefault(keys, of_reports.first_with_a_value(text, either))
        if not in_baseline:
            return column
        theirs = of_reports.of_the_baseline(f"baseline.{column.name}", column)
        return self._named.setdefault(("baseline", column), theirs)

    def _of_the_report(
        self, text: str, argument: str, heading: str, typed: Typed | None, *, in_baseline: bool
    ) -> Column:
        names = report_names(text, argument)
        shown = unquoted(text) if len(names) == 1 else text
        heading = heading or (f"baseline.{shown}" if in_baseline else shown)
        made = of_reports.field_column(
            heading, names, typed.reading if typed else None, in_baseline=in_baseline
        )
        key = (in_baseline, typed and typed.signature, *((it.sign, it.key) for it in names))
        column = self._named.setdefault(key, made)
        self.fields.setdefault(column, text)
        if _LIKE_A_CALL.fullmatch(text):
            self.like_calls[column] = argument
        return column


def _why_not(special: str) -> str:
    if special == MATCH:
        use = "used beside a condition with contains or has word, if it names match"
    else:
        use = f"without {special}, which serves only in a condition"
    return f"{use}. For a label of that name in the reports, write report.{special}"
