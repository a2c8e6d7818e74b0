"""Thinking that a server left in a reply's text, where its drafts would pass for the answer."""

import re

_THINK_TAGS = "think|thinking|thought|seed:think"
_OPENS_WITH_THINKING = re.compile(
    rf"""\s* (?: <(?P<tag>{_THINK_TAGS}|reasoning)> .*? (?:</(?P=tag)>|\Z)
               | \[THINK\] .*? (?:\[/THINK\]|\Z)
               | ◁think▷ .*? (?:◁/think▷|\Z) ) \s*""",
    re.DOTALL | re.VERBOSE,
)
_A_TAG = re.compile(r"<[\w-]+>")
# The chat template opened the block, so the reply only closes it. A mention is quoted or spaced.
_CLOSES_THINKING = re.compile(r"""</think>(?:(?<![ `"'“]</think>)|(?=\n))\s*""")
# gpt-oss writes in channels. A server that drops the special tokens leaves their names glued on.
_OPENS_A_CHANNEL = re.compile(r"\s*(?:<\|start\|>assistant)?<\|channel\|>")
_FINAL_CHANNEL = re.compile(
    r"<\|channel\|>final.{0,40}?<\|message\|>(.*?)(?:<\|\w+\|>|\Z)", re.DOTALL
)
_GLUED_ANALYSIS = re.compile(r"\s*analysis(?:[A-Z]|(?=.*assistantfinal))", re.DOTALL)


def without_thinking(text: str, *, hit_its_length: bool) -> str:
    if _OPENS_A_CHANNEL.match(text):
        final = _FINAL_CHANNEL.search(text)
        return final[1] if final else ""
    if _GLUED_ANALYSIS.match(text):
        _, mark, answer = text.rpartition("assistantfinal")
        if mark or hit_its_length:
            return answer.lstrip() if mark else ""
    if thinking := _OPENS_WITH_THINKING.match(text):
        answer = text[thinking.end() :]
        # In `<reasoning>…</reasoning><answer>…`, the prompt asked for both as fields.
        is_a_field = thinking["tag"] == "reasoning" and _A_TAG.match(answer)
        return text if is_a_field else answer
    closing = "<" in text and _CLOSES_THINKING.search(text)
    if closing and "<think>" not in text[: closing.start()]:
        return text[closing.end() :]
    return text
