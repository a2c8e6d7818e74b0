from dataclasses import replace
from functools import partial
from typing import Any

from batch_reader.service.answers.limits import ask_within_limits
from batch_reader.service.answers.questions import PutQuestion
from batch_reader.service.answers.respondent import Respondent
from batch_reader.service.arguments import (
    CHOICES,
    COLUMNS,
    FILL,
    MANY,
    MAX_QUESTION_CHARS,
    QUESTION,
    SAMPLE,
    SHORTHANDS,
    WHERE,
)
from batch_reader.service.db.calls import in_steps
from batch_reader.specs import saving, table
from batch_reader.specs.spec import THE_BATCH, LongSpec, ToolCall


async def answer(
    call: ToolCall,
    question: str | None,
    choices: tuple[str, ...],
    fill: str | None,
    many: bool,
    save_as: str | None = None,
    **asked: Any,
) -> str:
    put = PutQuestion.parse(question, choices, fill, many)
    respondent = Respondent(await in_steps(call.caller.model), blocks=call.blocks)
    asking = call.session.asking(asked["batch_id"], put, asked, respondent)
    asking.sender.usage, page = call.caller.usage, table.page_request(call, asked)
    # Now, so that a folder which is refused is not paid for.
    file = await in_steps(partial(saving.saving_for, call, save_as, page.offset))
    export = await ask_within_limits(
        asking, (page, save_as), offset=page.offset, is_a_tool=True, seconds=call.caller.seconds
    )
    with_its_full_time = file and replace(file)
    return await in_steps(partial(saving.present, call, export, page, with_its_full_time))


SPEC = LongSpec(
    name="ask_batch",
    purpose=(
        "Have a model read each selected report of a batch and answer one question, for findings "
        "that stand only in prose. It costs tokens, so try tabulate_batch first. It is that table "
        "with two more columns: answer (null if the report does not say) and quote (the report's "
        "own words). Conditions that name neither choose who is asked, at most a few hundred a "
        'call: where=["Risk = high","answer = yes"]. number(answer) and date(answer) work. Answers '
        "are remembered, so paging, regrouping and saving are free. unanswered and unasked make it "
        "partial: the same call goes on."
    ),
    guidance=(
        "Only where the free table cannot answer, because reports say it in their own words, call "
        "ask_batch, with choices if you will count. Narrow with where or take a sample first, and "
        "check with the user before you work through a large batch. Tell the user that the answers "
        "are a model's reading, and what they cost (`asked`, `tokens`). To complete a column, give "
        "fill. For what the reports have in common, give many=true and group_by answer."
    ),
    arguments={
        **THE_BATCH,
        QUESTION: f"About one report, in up to {MAX_QUESTION_CHARS} characters. Or fill.",
        CHOICES: "The allowed answers, in order. Without them, short text.",
        FILL: "A field with empty cells. answer is its own value, and only the gaps are asked.",
        MANY: "answer lists all the choices that apply. Without choices, the model finds up to 12 "
        "themes, which you may edit and pass back as choices. group_by answer counts them, and "
        "with quote too gives the reports' words.",
        **table.SPEC.arguments,
        COLUMNS: "As in tabulate_batch; by default item_key, answer, quote.",
        WHERE: "Conditions, as in tabulate_batch.",
        SAMPLE: "Ask only so many, drawn evenly.",
    },
    unlisted=SHORTHANDS,
    answer=answer,
)
SAVING_SPEC = saving.with_saving(SPEC)
