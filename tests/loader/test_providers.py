"""Providers' result files. The samples are model-written, after their SDKs' types."""

import json
from datetime import UTC, datetime

import pandas
import pytest

from batch_reader.loader import contents
from batch_reader.loader.load import load
from batch_reader.service import BatchReader
from tests.loader.steps import OF_FILES, PROVIDERS, chat, loaded, openai, refusal, rows_and_gaps

ENDING = ("status", "report", "error", "truncated", "stop_reason")
TOKENS = {"input_tokens": 3, "output_tokens": 4}
THOUGHT = {"type": "thinking", "thinking": "PRIVATE"}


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


def gemini(*parts, finish="STOP"):
    usage = {"promptTokenCount": 3, "candidatesTokenCount": 1, "thoughtsTokenCount": 3}
    candidate = {"content": {"parts": parts}, "finishReason": finish}
    reply = {"candidates": [candidate], "usageMetadata": usage, "modelVersion": "m"}
    return {"key": "a", "response": reply}


def vertex(reply, status="", **key):
    sent = {"contents": [{"parts": [{"text": "PRIVATE"}]}]}
    time = "2025-03-01T00:00:00Z"
    return {**key, "status": status, "processed_time": time, "request": sent, "response": reply}


def bedrock(reply):
    return {"recordId": "a", "modelInput": {"prompt": "PRIVATE"}, "modelOutput": reply}


def report(words, truncated=False, stop_reason=None):
    return ["succeeded", words or None, None, truncated, "length" if truncated else stop_reason]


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
    (chat("<|channel|>analysis<|message|>PRIVATE", "length"), report("", True)),
    (chat("<|channel|>final <|constrain|>json<|message|>{}<|return|>"), report("{}")),
    (chat("analysisWe need PRIVATE", "length"), report("", True)),
    (chat("[THINK]PRIVATE[/THINK]Yes"), report("Yes")),
    (chat("PRIVATE.</think>Yes"), report("Yes")),
    (
        claude(text("So:"), {"type": "tool_use", "input": {"a": 1}}, stop="tool_use"),
        report('So:\n\n```json\n{"a":1}\n```'),
    ),
    (
        chat(None, tool_calls=[{"function": {"arguments": f'{{"a": {n}}}'}} for n in (1, 2)]),
        report('[{"a":1},{"a":2}]'),
    ),
    (
        chat("Yes\n", annotations=[{"url_citation": {"url": "https://a.org/(x)", "title": "[A]"}}]),
        report("Yes [citation:A](https://a.org/%28x%29)\n"),
    ),
    (gemini({"text": "PRIVATE", "thought": True}, {"text": "Yes"}), report("Yes")),
    (gemini({"functionCall": {"args": {"a": 1}}}), report('{"a":1}')),
    (gemini({"text": "Ye"}, finish="MAX_TOKENS"), report("Ye", True)),
    (gemini({"text": "Ye"}, finish="SAFETY"), report("Ye", stop_reason="safety")),
    (gemini(finish="MALFORMED_RESPONSE"), error("The reply ended with malformed_response.")),
    (
        {"key": "a", "response": {"promptFeedback": {"blockReason": "SAFETY"}}},
        error("The prompt was blocked: SAFETY."),
    ),
    ({"key": "a", "status": {"code": 8, "message": "Oh"}}, error("8: Oh")),
    (vertex({}, "Bad Request: Oh", key="a"), error("Bad Request: Oh")),
    (vertex(gemini({"text": "Yes"})["response"], key="a"), report("Yes")),
    (
        bedrock(
            {
                "output": {"message": {"content": [{"text": "Ye"}]}},
                "stopReason": "max_tokens",
                "usage": {"inputTokens": 3, "outputTokens": 4},
            }
        ),
        report("Ye", True),
    ),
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
        gemini({"text": "Yes"}),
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
        (claude(usage={"input_tokens": "n/a"}), "Token counts are missing from 1 item."),
        (claude(usage={"output_tokens": 4}), "Token counts are missing from 1 item."),
    ],
)
def test_what_is_left_out_is_said(saved, record, gap):
    assert rows_and_gaps(saved(record), "report")[1].startswith(gap)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([{"custom_id": "b"}, chat("Yes")], "line 2: expected a row like the first"),
        ([{"custom_id": "a", "response.body.choices": []}], "unflattened"),
        ([{"key": "a", "response": {"embedding": {}}}], "these are embeddings from Gemini"),
        ([{"instance": {}, "predictions": []}], "these are predictions from Vertex"),
        ([chat("Yes"), {"body": {}}], "line 2: expected a result with a key"),
        ([openai({"object": "list", "data": [{"embedding": [0.1]}]})], "these are embeddings"),
        ([openai({"results": [{"categories": {}}]})], "these are moderations"),
        ([openai("@{id=chatcmpl-1}")], "from OpenAI, but no reply in a form that is known"),
        ([anthropic("succeeded")], "from Anthropic, but no reply"),
        ([bedrock({"generation": "Yes"})], "from Bedrock, but no reply"),
        ([bedrock({"embedding": [0.1]})], "these are embeddings from Bedrock"),
        ([vertex({"predictions": []})], "from Vertex, but no reply"),
        ([chat("Yes"), chat("No")], "line 2: expected each key once in a batch, but 'a' is"),
        ([chat("Yes", key=key) for key in "abc"], "line 3: expected no more"),
    ],
)
def test_another_kind_of_file_is_refused_as_what_it_is(saved, monkeypatch, records, expected):
    monkeypatch.setattr(contents, "MAX_ITEMS", 2)
    assert expected in refusal(saved(*records))


@pytest.mark.parametrize(
    "words",
    [
        "analysis of the data: fine",
        "analysisId: 7",
        "Such models end their thinking with `</think>`, and then answer.",
        "<reasoning>It is stale.</reasoning>\n<verdict>drop</verdict>",
    ],
)
def test_a_reply_that_only_resembles_thinking_is_whole(saved, words):
    assert rows_and_gaps(saved(chat(words)), "report")[0] == [[words]]


@pytest.mark.parametrize(
    "odd", [openai({"choices": "none"}, key="b"), chat(5, key="b"), {"custom_id": "b", "body": {}}]
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_line_with_a_key_and_no_usable_reply_is_one_failure(saved, odd, order):
    records = [openai({}, 500, key="0"), *[chat("Yes"), odd][::order]]
    assert rows_and_gaps(saved(*records), "status")[0] == [["failed"], ["succeeded"], ["failed"]]


def test_an_error_file_of_status_0_alone_is_read(saved):
    assert rows_and_gaps(saved(openai({}, 0)), "status")[0] == [["failed"]]


def test_a_result_without_a_key_is_named_by_its_place(saved):
    reply = gemini({"text": "Yes"})["response"]
    assert rows_and_gaps(saved(vertex(reply), vertex({}, "Oh")), "item_key", "status") == (
        [["out.jsonl:1", "succeeded"], ["out.jsonl:2", "failed"]],
        "For want of a key, the file and the line name 2 items.",
    )


@pytest.mark.parametrize(
    ("name", "verdicts"),
    [
        ("status-0.jsonl", "keep drop failed"),
        ("echoed-request.jsonl", "keep drop failed"),
        ("phase.jsonl", "keep drop keep drop none"),
        ("harmony.jsonl", "keep drop drop drop drop"),
        ("schema-failed.jsonl", "keep drop failed"),
        ("refusals.jsonl", "keep drop none none failed"),
        ("empty-length.jsonl", "keep drop none none"),
        ("retry-joined.jsonl", "keep drop keep"),
        ("run", "keep drop failed failed"),
        ("gemini.jsonl", "keep failed"),
        ("bedrock.jsonl.out", "keep failed"),
        ("vertex-gemini.jsonl", "keep"),
        ("vertex-claude.jsonl", "keep"),
        ("fireworks.jsonl", "keep"),
    ],
)
def test_each_case_gives_its_verdicts(name, verdicts):
    rows, gaps = rows_and_gaps(PROVIDERS / name, "status", "verdict")
    found = [status if status == "failed" else verdict or "none" for status, verdict in rows]
    assert (" ".join(found), gaps) == (verdicts, "")


def test_a_sentence_before_a_tool_call_leaves_its_arguments_a_field():
    assert rows_and_gaps(PROVIDERS / "tool-beside-text.jsonl", "verdict")[0][1] == ["drop"]


def test_two_tool_calls_give_both_values():
    rows, _ = rows_and_gaps(PROVIDERS / "tool-beside-text.jsonl", "each(verdict)")
    assert rows[2] == [["keep", "drop"]]


def test_anthropics_citations_keep_their_addresses():
    assert rows_and_gaps(PROVIDERS / "citations.jsonl", "domains(report)")[0] == [[["example.org"]]]


def test_the_tokens_of_a_compaction_count():
    assert rows_and_gaps(PROVIDERS / "compaction-tokens.jsonl", "total_tokens")[0] == [[5_430]]


def test_a_reply_that_used_up_its_length_says_so_even_if_it_is_empty():
    rows, _ = rows_and_gaps(PROVIDERS / "empty-length.jsonl", "report", "truncated", "stop_reason")
    assert rows[2:] == [[None, True, "length"]] * 2


MARCH = datetime(2025, 3, 1, tzinfo=UTC)


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (openai({"choices": [], "created": MARCH.timestamp()}), MARCH),
        (openai({"choices": [], "created": MARCH.timestamp() * 1_000}), MARCH),
        (response(created_at=MARCH.timestamp()), MARCH),
        (vertex({}, "Oh"), MARCH),
        (openai({"choices": [], "created": 0}), None),
        (openai({"choices": [], "created": 10**400}), None),
        (openai({"choices": [], "created": "yesterday"}), None),
        (claude(), None),
    ],
)
def test_a_batch_has_its_replies_own_times_or_none(saved, record, expected):
    with loaded(saved(record)):
        (batch,) = BatchReader().batches(OF_FILES).batches
    assert (batch.has_times, batch.completed_at) == (expected is not None, expected)
    if expected:
        assert batch.created_at == batch.updated_at == expected


def test_a_key_of_the_wrong_type_is_refused_with_its_line(tmp_path):
    (path := tmp_path / "output.jsonl").write_bytes(
        b"".join(json.dumps(chat("Yes", key=key)).encode() + b"\n" for key in ("a", {"x": 1}))
    )
    assert "line 2: " in refusal(path)
