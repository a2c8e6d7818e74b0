"""The requests that were sent to a provider."""

from collections.abc import Container, Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from batch_reader.loader.formats.keys import Keyed
from batch_reader.loader.item import without_nan
from batch_reader.loader.records import JsonFile, Record, json_file

_BODIES = ("body", "params", "request", "modelInput")
_NO_FIELDS = {*_BODIES, "method", "url", "messages", "contents", "system", "system_instruction"}
_PROMPTS = ("messages", "contents", "input", "prompt", "inputText")


class _RequestLine(Keyed, gc=False):
    # Only a result has these. They show that a file of results was appended to the requests.
    response: Any = None
    result: Any = None
    modelOutput: Any = None


def is_a_request(record: Record) -> bool:
    body = _body_of(record)
    if body is not record and record.keys() & {"custom_id", "recordId"}:
        return True
    match body:
        case {"messages": [{"role": _}, *_]} | {"contents": [{"parts": _}, *_]}:
            return True
    return False


def _body_of(record: Record) -> Record:
    return next((record[name] for name in _BODIES if isinstance(record.get(name), dict)), record)


def request_keys(file: JsonFile) -> Iterator[str]:
    """The key of each request. Nothing else of it is decoded."""
    for line in file.records(_RequestLine, _converted):
        if line.response or line.result or line.modelOutput:
            raise ValueError("expected a request, but this is a result. Keep them in two files.")
        key = line.item_key
        if key is None:
            raise ValueError("expected a request with a key, as on the first line.")
        yield key


def _converted(record: Record) -> _RequestLine:
    return msgspec.convert(without_nan(record), _RequestLine)


def request_lines(paths: Iterable[Path], wanted: Container[str]) -> Iterator[tuple[str, bytes]]:
    """Each wanted key once, with its line as the file has it, in the order of the files."""
    seen: dict[str, tuple[Path, bytes]] = {}
    for path in paths:
        with json_file(path) as file:
            for record, line in file.records_as_written():
                key = _converted(record).item_key
                if key is None or key not in wanted:
                    continue
                digest = sha256(msgspec.json.encode(record, order="sorted")).digest()
                if key not in seen:
                    seen[key] = path, digest
                    yield key, line if line.endswith(b"\n") else line + b"\n"
                elif seen[key][1] != digest:
                    raise ValueError(
                        f"{seen[key][0]} has another request for {key!r}. In place of the "
                        "folder, name the results and the requests that you mean."
                    )


def as_a_row(record: Record) -> Record:
    """A request as a table's row. This is the only way in which a prompt is ever read."""
    body = _body_of(record)
    asked = next((body[name] for name in _PROMPTS if name in body), None)
    if isinstance(asked, list):
        messages = [it for it in asked if isinstance(it, dict) and it.get("role", "user") == "user"]
        said = [it.get("content") or it.get("parts") for it in messages]
        asked = next(filter(None, map(_text_in, reversed(said))), None)
    cells = {name: value for name, value in record.items() if name not in _NO_FIELDS}
    return cells | {"prompt": _text_in(asked)}


def _text_in(content: Any) -> str:
    if isinstance(content, list):
        texts = (part.get("text") for part in content if isinstance(part, dict))
        return "\n\n".join(text for text in texts if isinstance(text, str))
    return content if isinstance(content, str) else ""
