"""`save_as`, for the summary and the two table tools, where there is a folder for it."""

from dataclasses import fields
from functools import partial
from typing import Any

from batch_reader.presentation.exports.briefs import brief
from batch_reader.presentation.exports.saving import Saving
from batch_reader.service.arguments import SAVE_AS, SAVE_BRIEF_AS
from batch_reader.service.db.calls import aperform, in_steps
from batch_reader.service.query.query import Query
from batch_reader.service.scopes import user_of
from batch_reader.service.summary.request import SummaryRequest
from batch_reader.service.summary.summary import summarize
from batch_reader.service.table.exports import Export
from batch_reader.service.table.page import PageRequest
from batch_reader.specs import summary, table
from batch_reader.specs.spec import LongSpec, Spec, ToolCall

_DESCRIBED = "Also writes the whole table, uncut, to this .xlsx, .csv or .jsonl file name."
_DESCRIBED_BRIEF = "Also writes a brief, to hand on, to this .html or .xlsx file name."


def with_saving(spec: Spec, **changes: Any) -> LongSpec:
    same = {each.name: getattr(spec, each.name) for each in fields(spec)}
    same["arguments"] = {**spec.arguments, SAVE_AS: _DESCRIBED}
    return LongSpec(**same | changes)


def saving_for(call: ToolCall, name: str | None, offset: int) -> Saving | None:
    """Only at offset 0, or paging would save the same table again and again."""
    if name and offset:
        call.ignored.append(SAVE_AS.name)
    if not (name and call.caller.folder) or offset:
        return None
    viewer = call.session.viewer
    return Saving(call.caller.folder(viewer), name, user_of(viewer))


def present(call: ToolCall, export: Export, request: PageRequest, saving: Saving | None) -> str:
    page = export.page(request)
    return table.fitted(call, page, request.cell_chars, saving.save(export) if saving else {})


async def _tabulate(call: ToolCall, save_as: str | None, **asked: Any) -> str:
    if (saving := await in_steps(partial(saving_for, call, save_as, asked["offset"]))) is None:
        return await aperform(partial(table.answer, call, **asked), user_of(call.session.viewer))
    export = await in_steps(partial(call.session.export, asked["batch_id"], Query.parse(asked)))
    return await in_steps(partial(present, call, export, table.page_request(call, asked), saving))


async def _summarize(call: ToolCall, batch_id: str, save_as: str | None, **asked: Any) -> str:
    read = partial(call.session.read_batch, batch_id, summarize, SummaryRequest.parse(asked))
    found = await aperform(read, user_of(call.session.viewer))

    def save_and_present() -> str:
        if (saving := saving_for(call, save_as, 0)) is None:
            return summary.fitted(call, found, {})
        file = saving.write(brief(call.session, found, f"brief{saving.ending}"))
        return summary.fitted(call, found, {"file": file})

    return await in_steps(save_and_present)


TABULATE = with_saving(table.SPEC, answer=_tabulate)
SUMMARIZE = with_saving(
    summary.SPEC,
    answer=_summarize,
    arguments={**summary.SPEC.arguments, SAVE_BRIEF_AS: _DESCRIBED_BRIEF},
)
