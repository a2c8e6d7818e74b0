"""The keys of a block of YAML."""

import re
from collections.abc import Iterator
from functools import partial
from textwrap import dedent

import yaml

from batch_reader.service.reports.entries import Entry, Label, Place
from batch_reader.service.reports.layout import YamlBlock, line_end

_MAX_DEPTH = 100
_SAFE_CHARS = 5_000  # A shorter text cannot be deep enough to do harm.
_NULLS = ("", "null", "~")
_NO_COMMENT = re.compile(r" #\S")  # To YAML, `PR #12` ends before the `#`. Not so to a model.


def labels_in(text: str, block: YamlBlock) -> list[Label] | None:
    """None if the block is no valid YAML. Its lines are then read like any others."""
    source = text[block.start : block.end]
    try:
        if not _is_shallow(source):
            return None
        documents = list(yaml.compose_all(source, yaml.CBaseLoader))
    except yaml.YAMLError:
        return None
    if not documents or any(isinstance(node, yaml.ScalarNode) for node in documents):
        return None
    seen: set[int] = set()
    try:
        return [it for node in documents for it in _labels(node, source, block, (), False, seen)]
    except RecursionError:
        return None


def _is_shallow(source: str) -> bool:
    """Composing recurses in C, where too deep a text would crash the process."""
    if len(source) < _SAFE_CHARS:
        return True
    depth = 0
    for event in yaml.parse(source, yaml.CBaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _MAX_DEPTH:
            return False
    return True


def _labels(
    node: yaml.Node,
    source: str,
    block: YamlBlock,
    parents: tuple[str, ...],
    is_in_a_list: bool,
    seen: set[int],
) -> Iterator[Label]:
    if id(node) in seen:  # An alias could repeat a part without end.
        return
    seen.add(id(node))
    if isinstance(node, yaml.SequenceNode):
        for element in node.value:
            yield from _labels(element, source, block, parents, True, seen)
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                path = (*parents, key.value)
                read = partial(_entries, value, source, block, path, is_in_a_list)
                offered = "" if _has_keys(value) else ".".join(path[-2:])
                yield Label(key.value, read, len(parents), offered)
                yield from _labels(value, source, block, path, is_in_a_list, seen)


def _has_keys(node: yaml.Node) -> bool:
    parts = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return any(isinstance(part, yaml.MappingNode) for part in parts)


def _entries(
    node: yaml.Node, source: str, block: YamlBlock, path: tuple[str, ...], is_in_a_list: bool
) -> list[Entry]:
    start, end, items = node.start_mark.index, node.end_mark.index, None
    if isinstance(node, yaml.ScalarNode):
        value = "" if node.value in _NULLS and not node.style else node.value.strip()
        if not node.style and _NO_COMMENT.match(source, end):
            value, end = value + source[end : line_end(source, end)], line_end(source, end)
        start, end = _without_its_marks(value, source, start, end)
    else:
        value = dedent(" " * node.start_mark.column + source[start:end]).strip()
        if isinstance(node, yaml.SequenceNode):
            items = tuple(part.value for part in node.value if isinstance(part, yaml.ScalarNode))
    *parents, name = path
    place = Place.FENCED if block.is_fenced else Place.NESTED if parents else Place.OWN
    span = value, block.start + start, block.start + end
    entry = Entry(*span, place, name, tuple(parents), items=items)
    entry.is_data, entry.is_in_a_list = True, is_in_a_list
    return [entry] if value else []


def _without_its_marks(value: str, source: str, start: int, end: int) -> tuple[int, int]:
    """Where a scalar stands inside its quotes, if it is written there as it reads."""
    inside = source.find(value, start, end)
    return (inside, inside + len(value)) if inside >= 0 else (start, end)
