"""How long a response may be."""

from collections.abc import Mapping
from typing import Any

from batch_reader.conf import MAX_RESPONSE_LIMIT, get_settings

# The host's defaults, for a `tool_output` that leaves them out.
_EXTERNALIZE_MIN_CHARS = 12_000
_FALLBACK_MAX_CHARS = 30_000


def member(source: Any, name: str, default: Any = None) -> Any:
    """DeerFlow's context is a dict; other graphs use a dataclass or a pydantic model."""
    if isinstance(source, Mapping):
        return source.get(name, default)
    return getattr(source, name, default)


def response_limit(tool_name: str, own_limit: int | None, tool_output: Any) -> int:
    """The smallest limit that applies.

    Past its budget the host swaps a response for a pointer to a file, which breaks a continuation.
    """
    limits = [MAX_RESPONSE_LIMIT, get_settings().RESPONSE_LIMIT, own_limit]
    exempt = tool_name in (member(tool_output, "exempt_tools") or ())
    if member(tool_output, "enabled", True) and not exempt:
        threshold = member(tool_output, "externalize_min_chars", _EXTERNALIZE_MIN_CHARS)
        limits += [
            member(member(tool_output, "tool_overrides"), tool_name, threshold),
            member(tool_output, "fallback_max_chars", _FALLBACK_MAX_CHARS),
        ]
    return min(limit for limit in limits if isinstance(limit, int) and limit > 0)
