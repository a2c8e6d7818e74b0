"""The tool specs as an MCP server, for one viewer."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from batch_reader.presentation.exports.saving import folder_in
from batch_reader.service import BatchReader, Owner, Scope
from batch_reader.service.db.calls import ALL_TURNS_SECONDS, patient
from batch_reader.specs import guidance, specs_for, wording
from batch_reader.specs.spec import Caller

PROGRESS_SECONDS = 1

_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_WITH_EFFECTS = types.ToolAnnotations(read_only_hint=False, destructive_hint=False)
_VERSION = version("batch-reader")


def server_for(
    viewer: Scope | Owner, model: Any = None, output_dir: Path | None = None
) -> Server[Any]:
    reach = wording.IN_A_THREAD if isinstance(viewer, Scope) else wording.IN_ALL_THREADS
    specs = specs_for(asks=model is not None, saves=output_dir is not None)
    folder = partial(folder_in, output_dir) if output_dir else None

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=spec.description(reach),
                input_schema=spec.schema,
                annotations=_READ_ONLY if spec.is_read_only else _WITH_EFFECTS,
            )
            for name, spec in specs.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in specs:
            raise MCPError(types.INVALID_PARAMS, f"No such tool. There are {', '.join(specs)}.")
        caller = Caller(
            reader=BatchReader(),
            viewer=lambda: viewer,
            model=lambda: model,
            folder=folder,
            can_ask=model is not None,
            seconds=ALL_TURNS_SECONDS,
        )
        with _sending_progress(context.session):
            response = await specs[params.name].arespond(caller, params.arguments or {})
        # Text alone: a client may show structured content in its place, without our escaping.
        text = types.TextContent(text=response.text)
        return types.CallToolResult(content=[text], is_error=response.is_error)

    return Server(
        "batch-reader",
        version=_VERSION,
        instructions=guidance(specs.values(), reach),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@contextmanager
def _sending_progress(session: Any) -> Iterator[None]:
    """Its figure counts the notifications, since it must rise also while nothing ends."""
    latest = [0, 0]

    async def send() -> None:
        for sent in count(1):
            await asyncio.sleep(PROGRESS_SECONDS)
            done, total = latest
            message = f"{done:,} of {total:,} reports" if total else None
            await session.report_progress(sent, message=message)

    def on_progress(done: int, total: int) -> None:
        latest[:] = done, total

    sending = asyncio.create_task(send())
    try:
        with patient(ALL_TURNS_SECONDS, on_progress):
            yield
    finally:
        sending.cancel()


async def serve_stdio(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
