"""Arguments that nothing reads. Ignoring one that was meant to narrow or to order misleads."""

import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches

from batch_reader.service.arguments.kinds import is_absent
from batch_reader.service.errors import InvalidRequest

_MAX_IGNORED_NAMES = 5
_MAX_NAME_CHARS = 24
_TYPO_SIMILARITY = 0.75  # As `srot` has to `sort`.
_WORD_SIMILARITY = 0.85  # As `keys` has to `key`.

# The arguments that do a job, the best first, and the words by which a caller may ask for it.
_JOBS = {
    ("sort", "order"): "sort sorted order orderby ordering rank top reverse asc ascending desc "
    "descending direction",
    ("group_by",): "groupby",
    ("baseline_batch_id",): "baseline compare",
    ("text", "where", "title"): "search query q text keyword contains match pattern",
    ("offset", "after_position", "before", "cursor"): "offset page skip cursor",
    ("limit", "max_chars"): "limit",
    ("sample",): "sample",
    ("where", "item_key"): "where filter condition having only exclude since until before after "
    "min max gt gte lt lte status state acceptance outcome truncated group failed succeeded error "
    "attempt stop key position section title created unfinished",
}
_ARGUMENTS_FOR = {word: names for names, words in _JOBS.items() for word in words.split()}
_HARMLESS_WORDS = {"api", "chars", "utm"}  # As in api_key and max_chars.
_WORD = re.compile("[A-Z]?[a-z]+|[A-Z]+")


def ignored(given: Mapping[str, object], known: Collection[str]) -> list[str]:
    """The harmless extras' names, bounded since a model made them up. Any other is refused."""
    for name in given_in_vain(given, known):
        _refuse_unless_harmless(_shown(name), known)
    return [_shown(name) for name in sorted(given.keys() - set(known))[:_MAX_IGNORED_NAMES]]


def given_in_vain(given: Mapping[str, object], known: Collection[str]) -> list[str]:
    """The names of the extra arguments that have a value."""
    extras = sorted(given.keys() - set(known))
    return [name for name in extras if not is_absent(given[name]) and given[name] != []]


def _shown(name: str) -> str:
    return name[:_MAX_NAME_CHARS].encode(errors="replace").decode()


def _refuse_unless_harmless(name: str, known: Collection[str]) -> None:
    words = [word.lower() for word in _WORD.findall(name)]
    if _HARMLESS_WORDS.intersection(words):
        return
    meant = get_close_matches("_".join(words), known, n=1, cutoff=_TYPO_SIMILARITY)
    for word in words:
        for spelling in get_close_matches(word, _ARGUMENTS_FOR, n=1, cutoff=_WORD_SIMILARITY):
            meant += _ARGUMENTS_FOR[spelling]
    if meant:
        right = next((argument for argument in meant if argument in known), None)
        advice = f"Use `{right}`" if right else "Only a batch's table can filter and sort freely"
        raise InvalidRequest(name, "left out: there is no such argument here", advice)
