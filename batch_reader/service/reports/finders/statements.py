"""A sentence that states a value: `The answer is (C).`

Any sentence can look like one, so only a typed column reads these, and only a value that fits.
"""

import re
from collections import deque
from collections.abc import Iterator

from batch_reader.service.reports.finders.finder import MAX_FINDS, Find, Finder, stretch
from batch_reader.service.reports.layout import Layout, line_end
from batch_reader.service.reports.loose import UNSPACED
from batch_reader.service.reports.names import Name
from batch_reader.service.reports.wrapping import singled_out

# After any other word the sentence may be about another one: "last year's score", "a wrong answer".
_ITS_OWN = re.compile(
    rf"""(?: \A | [^\w\s'’] | (?<![^\W{UNSPACED}])
        (?: the|my|our|its|so|thus|therefore|hence|final|overall|total|correct|right|best|likely
          | closest|appropriate|accurate )
      | 所以|因此|故|最终|最后|正确|总体|综合|本题|的|最終|総合|の ) [\s*_]*+ \Z""",
    re.VERBOSE | re.IGNORECASE,
)
_IS = re.compile(
    r"""[*_"”]*+ (?: \ (?:to|for|of) \ (?: this\ \w++ | the\ (?:question|problem) ) )?
    (?: \ (?: is | (?:would|will|should|must)\ be ) (?:,?\ (?:therefore|thus|(?:most\ )?likely),?)?
        (?![a-z]) [*_]*+ [:：]?
      | \ ?[:：=] | (?:应该?|就)? [是为為选] [:：]? | は[、:：]? )""",
    re.VERBOSE | re.IGNORECASE,
)
_GIVEN = re.compile(
    r"\b(?:giv|assign|award|receiv|deserv|earn|merit)[a-z]*+ [^.]{0,40}?"
    r"\ban? (?:overall |final )?\Z"
)
_SENTENCE = re.compile(r"(?:[^\n.。]|\.(?! )){0,200}+")
_SPACE = re.compile(r"(?:[\s*]|\\\[|\$\$)*+")
_WHAT_A_BOX_HOLDS = ("answer", "final answer", "答案")
_NEAR = 70  # Characters that are looked at before the name.


def _finds(layout: Layout, name: Name) -> Iterator[Find | None]:
    text, tried = layout.prose_and_data, 0
    for line, end in layout.lines_with(name) if name.may_be_words_of(text) else ():
        for mention in reversed(deque(name.as_words.finditer(text, line, end), MAX_FINDS)):
            yield _stated(
                text, text[max(line + 1, mention.start() - _NEAR) : mention.start()], mention.end()
            )
            if (tried := tried + 1) == 2 * MAX_FINDS:
                return
    if name.key in _WHAT_A_BOX_HOLDS and (box := text.rfind("\\boxed{")) >= 0:
        yield stretch(text, box, line_end(text, box))


def _stated(text: str, before: str, after: int) -> Find | None:
    verb = _IS.match(text, after)
    if verb and _ITS_OWN.search(before):
        space = _SPACE.match(text, verb.end())  # The value may stand on the next line.
        return stretch(text, verb.end(), line_end(text, space.end() if space else verb.end()))
    if text.startswith(" of ", after) and _GIVEN.search(before):
        return stretch(text, after + len(" of "), line_end(text, after))
    sentence = _SENTENCE.match(text, after)
    return stretch(text, *sentence.span()) if sentence and singled_out(sentence[0]) else None


STATEMENT = Finder(_finds)
