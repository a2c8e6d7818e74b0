"""What is left of a text once that which varies inside a cause is folded away: its template."""

import re
import string
from functools import lru_cache

from batch_reader.service.causes import payloads, tracebacks
from batch_reader.service.causes.vocabulary import CODE, names_a_fault

SLOT = "\0"
HOST_ERROR_CHARS = 4_000  # Where the host cuts an error, so that its end says nothing.

_WHOLE_CHARS = 2_000  # Of a longer text, the middle is not read.
# An error of about this length was cut by the host, so its end says nothing of its cause.
_NEAR_THE_HOSTS_LIMIT = range(HOST_ERROR_CHARS - 199, HOST_ERROR_CHARS + 21)
_REMEMBERED_CHARS = 300
_MAX_GAP_CHARS = 10  # From a code's first word to its number, as in: responded with ("429
_WORD = frozenset(string.ascii_letters + string.digits)
_ENDS = r"""\s"'<>()\[\]{},;，。；（）、“”「」"""  # What no address or path reaches past.

_URL = re.compile(
    r"(?<![A-Za-z])[A-Za-z]{2,12}+://[^\s\"'<>，。；（）、“”「」\u3400-\u9fff]*(?<![.,:;)\]])"
)
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+\0-]++@[\w\0-]++(?:\.[\w\0-]++)++", re.ASCII)
_QUOTED = re.compile(
    r"""(?: (?<![A-Za-z0-9]) (?P<mark>["'`]) (?P<text>.{0,400}?) (?P=mark) (?![A-Za-z0-9])
        (?= (?P<colon> :\ ? (?:["'\[{\d]|None|null) )? )
      | [“‘「《] (?P<curly>[^“”‘’「」《》\n]{0,400}+) [”’」》] )""",
    re.VERBOSE,
)
_BEFORE_A_MESSAGE = re.compile(
    r"""(?:message|msg|type|code|status|reason|error|detail)["']?[:=] ?$"""
)
_NAME = r"[A-Za-z0-9_.~@%+=&?\0-]"
_PATH = re.compile(
    rf"""(?<!{_NAME}) (?<!/) (?: (?:~|\.\.?|[A-Za-z]:)? [/\\] [^{_ENDS}:]++
      | {_NAME}++ (?:/{_NAME}++){{2,}}+ | {_NAME}++ / [\w\0-]++ \. \w{{1,5}}+ )""",
    re.VERBOSE,
)
_HOST = re.compile(  # Also a file's name, but not a module's exception such as socket.timeout.
    r"""(?<![\w.\0-]) (?:[\w\0-]++\.)++ [a-z]{2,}+ (?<!error) (?<!timeout) (?![\w(])""",
    re.VERBOSE | re.ASCII,
)
_DOT_BEFORE_LETTERS = re.compile(r"\.[a-z]{2}")
# Turns each digit into 0 and each hex letter into a, so that a plain search finds either.
_TO_SHAPES = bytes.maketrans(b"123456789bcdefABCDEF", b"000000000aaaaaaaaaaa")
_REQUEST_ID = re.compile(r"eq(?:[_-]|uest.?[Ii][Dd])")
_NUMBER_OR_ID = re.compile(
    rf"""(?<![A-Za-z0-9])
    # To save time, a word is tried only if a digit is near or it may be an id without one.
    (?= [A-Za-z]*+ [^0-9]{{0,{_MAX_GAP_CHARS}}}+ [0-9] | [a-fA-F]{{2}} [a-fA-F:] | [Rr][Ee][Qq] )
    (?=[^\0-/:-@]) (?:  # Nor is ASCII punctuation tried.
        (?P<kept> {CODE} | (?<![\w.:/-]) [A-Za-z]{{1,3}}\d[a-z]? (?![\w/-]|[.:]\w) )  # s3, ec2
      | (?: (?i: request[ _-]?id ) ["':=\ ]{{1,4}} [\w-]+
          | req[_-][A-Za-z0-9]{{6,}}
          | [0-9a-fA-F]{{8}} (?:-[0-9a-fA-F]{{4}}){{3}} - [0-9a-fA-F]{{12}}
          | (?:[0-9a-fA-F]{{2}}:){{5,}}[0-9a-fA-F]{{2}}
          | [A-Za-z]*+\d[A-Za-z0-9]*+ (?<!Error) (?<!Exception)  # numbers, and ids with a digit
          | [a-f]{{6,}}+  # hex ids that happen to have none
        ) (?![A-Za-z0-9])
    )""",
    re.VERBOSE | re.ASCII,
)
_CALENDAR = "Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec"
_CALENDAR_WORDS = {word + comma for word in _CALENDAR.split("|") for comma in ("", ",")}
_DATE_WORDS = re.compile(rf"\b(?:(?:{_CALENDAR}),? ){{1,2}}(?=\0)")
_AMOUNT = r"\0(?: (?:[KMGT]i?B|bytes?|ms|s|sec|seconds?|min|minutes?|hours?)\b)?"
_ADJOINING = re.compile(rf"{_AMOUNT}(?:(?:[-.,:_/ ]|, | -)?{_AMOUNT})*+")  # A date is one value.


def without_key(text: str, key: str) -> str:
    """Only where it stands alone: the key "a" is no part of "rate". A number may be a code."""
    if key not in text or not key.strip() or key.isdigit():
        return text
    # A regular expression for each item's key would take longer than all the rest of a summary.
    first, *pieces = text.split(key)
    folded = [first]
    for piece in pieces:
        inside_word = folded[-1][-1:] in _WORD or piece[:1] in _WORD
        folded.append((key if inside_word else SLOT) + piece)
    return "".join(folded)


def gist(error: str) -> str | None:
    """The part of an error that decides its cause. None for a traceback cut before its end."""
    if tracebacks.is_traceback(error):
        return tracebacks.final_exception(error)
    return tracebacks.without_at_frames(error)


def template(text: str) -> str:
    """Of an error. A long one goes by its start, and by its end unless the host cut that off."""
    if len(text) <= _REMEMBERED_CHARS:
        return _remembered(text)
    was_cut = len(text) in _NEAR_THE_HOSTS_LIMIT
    text = payloads.without_refused_input(text)  # It may be all that makes the text long.
    if len(text) <= _WHOLE_CHARS and not was_cut:
        return _template(text)
    # Cut again after folding, where the lengths of what varies no longer shift the cut.
    head = _template(text[:_WHOLE_CHARS])[: _WHOLE_CHARS // 4]
    return head if was_cut else f"{head} … {_template(text[-400:])[-100:]}"


def _template(text: str) -> str:
    """Each test saves a slow search that could find nothing."""
    text = payloads.with_sorted_keys(payloads.without_refused_input(text))
    if "://" in text:
        text = _URL.sub(SLOT, text)
    if "@" in text:
        text = _EMAIL.sub(SLOT, text)
    if "'" in text or '"' in text or "`" in text or not text.isascii():
        text = _QUOTED.sub(_quoted, text)
    if "/" in text or "\\" in text:
        text = _PATH.sub(SLOT, text)
    if _DOT_BEFORE_LETTERS.search(text):
        text = _HOST.sub(SLOT, text)
    return _without_numbers(text)


def _quoted(match: re.Match[str]) -> str:
    """A quoted message, a request or command with its path, and a dict's key are no values."""
    text = match["text"] or match["curly"] or ""
    is_a_message = "/" not in text[:2] and (" /" in text or names_a_fault(text))
    is_named = _BEFORE_A_MESSAGE.search(match.string, max(0, match.start() - 12), match.start())
    return match[0] if is_named or match["colon"] or is_a_message else SLOT


def _may_hold_a_number_or_id(text: str) -> bool:
    shapes = text.encode().translate(_TO_SHAPES)
    return b"0" in shapes or b"aaaaaa" in shapes or bool(_REQUEST_ID.search(text))


def _without_numbers(text: str) -> str:
    if _may_hold_a_number_or_id(text):
        text = _NUMBER_OR_ID.sub(lambda match: match["kept"] or SLOT, text)
    text = " ".join(words := text.split())
    if not _CALENDAR_WORDS.isdisjoint(words):
        text = _DATE_WORDS.sub("", text)
    return _ADJOINING.sub(SLOT, text.replace(f"-{SLOT}", SLOT)) if SLOT in text else text


_remembered = lru_cache(maxsize=2_048)(_template)


def criterion_template(criterion: str) -> str:
    """It keeps its paths: two files that every item must write are two criteria."""
    return _without_numbers(_URL.sub(SLOT, criterion) if "://" in criterion else criterion)
