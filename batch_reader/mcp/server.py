"""The tool specs as an MCP server, for one viewer."""

from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError

from batch_reader.service import BatchReader, Owner, Scope
from batch_reader.specs import SPECS, guidance, wording
from batch_reader.specs.spec import Caller

_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)
_VERSION = version("batch-reader")


def server_for(viewer: Scope | Owner) -> Server[Any]:
    reach = wording.IN_A_THREAD if isinstance(viewer, Scope) else wording.IN_ALL_THREADS
    caller = Caller(reader=BatchReader(), viewer=lambda: viewer)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=spec.description(reach),
                input_schema=spec.schema,
                annotations=_READ_ONLY,
            )
            for name, spec in SPECS.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in SPECS:
            raise MCPError(types.INVALID_PARAMS, f"No such tool. There are {', '.join(SPECS)}.")
        response = await SPECS[params.name].arespond(caller, params.arguments or {})
        # Text alone: a client may show structured content in its place, without our escaping.
        text = types.TextContent(text=response.text)
        return types.CallToolResult(content=[text], is_error=response.is_error)

    return Server(
        "batch-reader",
        version=_VERSION,
        instructions=guidance(reach=reach),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def serve_stdio(viewer: Scope | Owner) -> None:
    server = server_for(viewer)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
