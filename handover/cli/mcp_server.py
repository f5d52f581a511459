"""The MCP server, with its one tool. Every word of the tool's definition may ride on every request."""

import asyncio
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from handover import __version__
from handover.agents.serving import NAME, TOOL

_ARGUMENTS = ("words", "topic")
_TOOL = types.Tool(
    name=TOOL,
    description="Search this project's earlier agent sessions by `words`, or show a `topic` by its id.",
    input_schema={"type": "object", "properties": {name: {"type": "string"} for name in _ARGUMENTS}},
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


async def _list_tools(context: object, params: object) -> types.ListToolsResult:
    return types.ListToolsResult(tools=[_TOOL])


async def _call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    from handover.cli import mcp_answers  # Most sessions never call the tool.

    given = params.arguments or {}
    if params.name == TOOL:
        greeting = context.session.client_params
        client = greeting.client_info.name if greeting else ""
        answer = mcp_answers.answer(client, *(_text(given.get(name)) for name in _ARGUMENTS))
    else:
        answer = mcp_answers.Answer(f"The only tool is `{TOOL}`.", is_error=True)
    return types.CallToolResult(content=[types.TextContent(text=answer.text)], is_error=answer.is_error)


def _text(value: Any) -> str:
    """Models also send a list of words, or an id of digits as a number."""
    return " ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()


async def _serve() -> None:
    server: Server[Any] = Server(
        NAME, version=__version__, on_list_tools=_list_tools, on_call_tool=_call_tool
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def serve() -> None:
    asyncio.run(_serve())
