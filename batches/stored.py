"""What the host's columns can hold, and how that becomes Python. Nothing here raises."""

import json
import re
from datetime import UTC, datetime
from typing import Annotated, Any

import msgspec

# SQLite hands a bare JSON number back as a number, and a BLOB as bytes.
RawJSON = str | bytes | int | float | None

MAX_JSON_DEPTH = 100  # Deeper JSON stays text, since encoders and templates recurse.
_MAX_TOKENS = 2**53  # Past this, a count is nonsense that would overflow sums and means.

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """False for text that makes a driver raise: a NUL or a lone surrogate."""
    return not _UNSTORABLE.search(text)


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def decode_moment(raw: datetime | str | None) -> datetime | None:
    """Aware and in UTC, which is what a time without a zone is taken to be."""
    try:
        moment = datetime.fromisoformat(raw) if isinstance(raw, str) else raw
        if moment is None:
            return None
        if moment.tzinfo:
            return moment.astimezone(UTC)
        return datetime.combine(moment, moment.time(), UTC)  # Several times quicker than `replace`.
    except (ValueError, OverflowError):
        return None


def decode_json(raw: RawJSON) -> Any:
    """Decode a JSON column. The result always encodes as UTF-8."""
    if isinstance(raw, bytes):
        raw = raw.decode(errors="replace")
    if not isinstance(raw, str):
        return raw
    if raw == "null":
        return None
    value = _parse(raw)
    may_be_deep = raw.count("[") + raw.count("{") > MAX_JSON_DEPTH
    return raw if may_be_deep and _is_too_deep(value) else value


def _parse(raw: str) -> Any:
    try:
        return msgspec.json.decode(raw)
    except (msgspec.DecodeError, RecursionError):
        pass  # The host's parser also takes NaN and lone surrogates.
    try:
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(json.loads(raw), ensure_ascii=False)))
    except (ValueError, RecursionError):
        return raw  # SQLite does not check that a JSON column holds JSON.


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_JSON_DEPTH + 1):
        level = [
            child
            for each in level
            if isinstance(each, dict | list)
            for child in (each.values() if isinstance(each, dict) else each)
        ]
    return bool(level)


_TokenCount = Annotated[int, msgspec.Meta(ge=0, le=_MAX_TOKENS)] | None


class TokenUsage(msgspec.Struct, frozen=True, gc=False):
    input_tokens: _TokenCount = None
    output_tokens: _TokenCount = None
    total_tokens: _TokenCount = None


_decode_usage = msgspec.json.Decoder(TokenUsage).decode
_NO_USAGE = TokenUsage()


def decode_token_usage(raw: RawJSON) -> TokenUsage:
    """An item's token counts. One that is missing or no plausible whole number is None."""
    if not isinstance(raw, str) or raw == "null":
        return _NO_USAGE
    try:
        return _decode_usage(raw)
    except (msgspec.MsgspecError, RecursionError):
        usage = decode_json(raw)
    if not isinstance(usage, dict):
        return _NO_USAGE
    counts = map(usage.get, TokenUsage.__struct_fields__)
    return TokenUsage(*(n if type(n) is int and 0 <= n <= _MAX_TOKENS else None for n in counts))
