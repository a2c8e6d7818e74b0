import json
from contextlib import contextmanager
from pathlib import Path

import pytest

from batch_reader.loader.errors import UnreadableExport
from batch_reader.loader.load import load
from batch_reader.service import Scope
from tests.support.hosts import alias_of, all_rows, as_the_host

OF_FILES = Scope("default", "default")
PROVIDERS = Path(__file__).parents[1] / "cases/providers"


def folder_of(tmp_path, files, name="reviews"):
    for inside, content in files.items():
        (path := tmp_path / name / inside).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def openai(body, code=200, key="a"):
    return {"custom_id": key, "response": {"status_code": code, "body": body}, "error": None}


def chat(content, finish="stop", key="a", replies=1, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
    return openai({"model": "m", "choices": [choice] * replies, "usage": usage}, key=key)


def request(key, prompt="PRIVATE"):
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
    return {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}


@contextmanager
def loaded(*paths, key=""):
    exports = load(paths, key=key)
    with alias_of(exports.entry) as alias, as_the_host(alias):
        yield exports.batches


def rows_and_gaps(path, *columns, key=""):
    with loaded(path, key=key) as (batch,):
        return all_rows(batch.id, scope=OF_FILES, columns=list(columns)), batch.gaps


def refusal(path, key=""):
    with pytest.raises(UnreadableExport) as raised:
        load([path], key=key)
    return str(raised.value).removeprefix(str(path))
