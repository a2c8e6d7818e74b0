"""OpenAI's and Anthropic's result files. The samples are model-written, after their SDKs' types."""

import json

import pandas
import pytest

from batch_reader.loader import contents
from batch_reader.loader.load import load
from tests.loader.steps import refusal, rows_and_gaps

ENDING = ("status", "report", "error", "truncated", "stop_reason")
TOKENS = {"input_tokens": 3, "output_tokens": 4}
THOUGHT = {"type": "thinking", "thinking": "PRIVATE"}


def openai(body, code=200, key="a"):
    return {"custom_id": key, "response": {"status_code": code, "body": body}, "error": None}


def chat(content, finish="stop", key="a", replies=1, **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish}
    usage = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
    return openai({"model": "m", "choices": [choice] * replies, "usage": usage}, key=key)


def response(*output, status="completed", **more):
    body = {"model": "m", "instructions": "PRIVATE", "status": status, "output": output}
    return openai(body | {"usage": TOKENS, "error": None} | more)


def said(text):
    return {"type": "message", "content": [{"type": "output_text", "text": text}]}


def anthropic(kind, **more):
    return {"custom_id": "a", "result": {"type": kind, **more}}


def claude(*content, stop="end_turn", usage=TOKENS):
    message = {"model": "m", "content": content, "stop_reason": stop, "usage": usage}
    return anthropic("succeeded", message=message)


def text(words):
    return {"type": "text", "text": words}


def report(words, truncated=False, stop_reason=None):
    return ["succeeded", words, None, truncated, stop_reason]


def error(words, status="failed"):
    return [status, None, words, False, None]


@pytest.fixture
def saved(tmp_path):
    def save(*records):
        (tmp_path / "out.jsonl").write_text("\n".join(map(json.dumps, records)))
        return tmp_path / "out.jsonl"

    return save


INVALID = {"message": {"detail": [{"type": "missing", "msg": "Required", "input": "PRIVATE"}]}}
CASES = [
    (chat(" Yes\n", reasoning="PRIVATE"), report(" Yes\n")),
    (chat("<think>PRIVATE</think>\n\nYes", "eos"), report("Yes")),
    (chat("<think>PRIVATE", "length"), report("", True)),
    (chat([THOUGHT, text("Ye")], "model_length"), report("Ye", True)),
    (chat(None, "tool_calls", tool_calls=[{"function": {"arguments": "{}"}}]), report("{}")),
    (chat(None, refusal="No."), report("No.", stop_reason="refusal")),
    (chat("Ye", "content_filter"), report("Ye", stop_reason="content_filter")),
    (openai({"choices": [{"text": "Yes"}], "usage": TOKENS}), report("Yes")),
    (response({"type": "reasoning", "content": [text("PRIVATE")]}, said("Yes")), report("Yes")),
    (response({"type": "function_call", "arguments": "{}"}), report("{}")),
    (
        response(
            said("Y"), status="incomplete", incomplete_details={"reason": "max_output_tokens"}
        ),
        report("Y", True),
    ),
    (response(status="failed", error={"code": "down", "message": "Oh"}), error("down: Oh")),
    (openai({"error": {"type": "t", "code": "bad", "message": "Oh"}}, 400), error("400 bad: Oh")),
    (openai(json.dumps(INVALID), 422), error("422 missing: Required")),
    ({"custom_id": "a", "error": {"code": "timeout", "message": "Oh"}}, error("timeout: Oh")),
    (
        {"custom_id": "a", "response": None, "error": {"code": "batch_cancelled"}},
        error("batch_cancelled", "cancelled"),
    ),
    (claude(THOUGHT, text("It is "), text("cited")), report("It is cited")),
    (
        claude(text("Wait."), {"type": "web_search_tool_result", "content": {}}, text("# Yes")),
        report("Wait.\n\n# Yes"),
    ),
    (claude({"type": "tool_use", "input": {"é": 1}}, stop="tool_use"), report('{"é":1}')),
    (claude(text("Ye"), stop="max_tokens"), report("Ye", True)),
    (claude(stop="refusal"), report("", stop_reason="refusal")),
    (
        anthropic("errored", error={"type": "error", "error": {"type": "bad", "message": "Oh"}}),
        error("bad: Oh"),
    ),
    (anthropic("canceled"), error(None, "cancelled")),
    (anthropic("expired"), error("expired: The batch ran out of time.")),
]


@pytest.mark.parametrize(("record", "expected"), CASES)
def test_a_line_gives_its_reply_or_its_error_and_no_prompt_or_thought(saved, record, expected):
    assert rows_and_gaps(saved(record), *ENDING) == ([expected], "")
    assert b"PRIVATE" not in load([saved(record)]).database.read_bytes()


@pytest.mark.parametrize(
    "record",
    [
        chat("Yes"),
        response(said("Yes")),
        claude(usage={"input_tokens": 1.0, "cache_read_input_tokens": 2, "output_tokens": 4}),
    ],
)
def test_the_model_and_all_tokens_carry_over(saved, record):
    columns = ("model_name", "input_tokens", "output_tokens", "total_tokens")
    assert rows_and_gaps(saved(record), *columns) == ([["m", 3, 4, 7]], "")


def test_joined_with_its_errors_it_is_one_batch_in_the_keys_order(saved):
    output = saved(chat("C", key="t-10"), chat("A", key="T-2")).read_text()  # No last line end.
    path = saved(openai({}, 500, key="t-9"))
    path.write_text(output + path.read_text())
    rows, _ = rows_and_gaps(path, "position", "item_key", "error")
    assert rows == [[0, "T-2", None], [1, "t-9", "500"], [2, "t-10", None]]


def test_saved_by_pandas_it_reads_as_the_clean_one_does(saved):
    path = saved(chat("B", key="10"), {"custom_id": "9", "error": {"message": "Oh"}})
    clean = rows_and_gaps(path, "item_key", *ENDING)
    frame = pandas.read_json(path, lines=True)
    assert rows_and_gaps(saved(*frame.to_dict("records")), "item_key", *ENDING) == clean
    frame.to_json(path)
    assert 'orient="records"' in refusal(path)


@pytest.mark.parametrize(
    ("record", "gap"),
    [
        (chat("Yes", replies=2), "Only the first of several replies is read in 1 item."),
        (claude(text("So"), {"type": "tool_use"}), "A tool call beside the text is left out of 1"),
        (claude(usage={"output_tokens": 4}), "Token counts are missing from 1 item."),
    ],
)
def test_what_is_left_out_is_said(saved, record, gap):
    assert rows_and_gaps(saved(record), "report")[1].startswith(gap)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([{"custom_id": "a", "body": {"messages": "PRIVATE"}}], "these are requests"),
        ([{"custom_id": "a", "params": {"messages": "PRIVATE"}}], "these are requests"),
        ([chat("Yes"), {"custom_id": "b", "body": {}}], "line 2: expected a response or an error"),
        ([openai({"object": "list", "data": [{"embedding": [0.1]}]})], "these are embeddings"),
        ([openai({"results": [{"categories": {}}]})], "these are moderations"),
        ([openai("@{id=chatcmpl-1}")], "Expected `object`, got `str`"),
        ([{"key": "a", "response": {"candidates": []}}], "OpenAI's or Anthropic's form"),
        ([anthropic("succeeded")], "expected a message"),
        ([chat("Yes"), chat("No")], "line 2: expected each key once in a batch, but 'a' is"),
        ([chat("Yes", key=key) for key in "abc"], "line 3: expected no more"),
    ],
)
def test_another_kind_of_file_is_refused_as_what_it_is(saved, monkeypatch, records, expected):
    monkeypatch.setattr(contents, "MAX_ITEMS", 2)
    assert expected in refusal(saved(*records))
