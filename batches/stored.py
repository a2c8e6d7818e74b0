"""What the host's columns can hold, and how their JSON becomes Python."""

import json
import re
from typing import Any

import msgspec

# SQLite hands a bare JSON number back as a number, and everything else as text.
RawJSON = str | int | float | None

_SURROGATE = re.compile("[\ud800-\udfff]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def is_storable(text: str) -> bool:
    """False for text that makes a driver raise: a NUL or a lone surrogate."""
    return not _UNSTORABLE.search(text)


def decode_json(raw: RawJSON) -> Any:
    """Decode a JSON column. Never raises, and the result always encodes as UTF-8."""
    if not isinstance(raw, str):
        return raw
    try:
        return msgspec.json.decode(raw)
    except (msgspec.DecodeError, RecursionError):
        pass  # The host's parser also takes NaN and lone surrogates.
    try:
        return json.loads(_SURROGATE.sub("\ufffd", json.dumps(json.loads(raw), ensure_ascii=False)))
    except (ValueError, RecursionError):
        return raw  # SQLite does not check that a JSON column holds JSON.


class TokenUsage(msgspec.Struct, frozen=True, gc=False):
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0


_decode_usage = msgspec.json.Decoder(TokenUsage).decode
_NO_USAGE = TokenUsage()


def decode_token_usage(raw: RawJSON) -> TokenUsage:
    """An item's token counts. A count that is missing or not a whole number is 0."""
    if not isinstance(raw, str) or raw == "null":
        return _NO_USAGE
    try:
        return _decode_usage(raw)
    except (msgspec.MsgspecError, RecursionError):
        usage = decode_json(raw)
    if not isinstance(usage, dict):
        return _NO_USAGE
    names = TokenUsage.__struct_fields__
    return TokenUsage(**{name: usage[name] for name in names if type(usage.get(name)) is int})
