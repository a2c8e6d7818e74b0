"""One request of stateless Streamable HTTP. The SDK speaks ASGI only, so this plays its server."""

import asyncio
from typing import Any

from asgiref.sync import async_to_sync
from django.http import HttpRequest, HttpResponse
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from batch_reader.mcp.server import server_for
from batch_reader.service import Owner


@async_to_sync
async def respond(request: HttpRequest, body: bytes, owner: Owner) -> HttpResponse:
    headers = [(k.lower().encode(), v.encode("latin-1")) for k, v in request.headers.items()]
    scope = {"type": "http", "method": "POST", "path": request.path, "query_string": b""}
    incoming = asyncio.Queue[Any]()
    incoming.put_nowait({"type": "http.request", "body": body})
    response = HttpResponse()

    async def send(message: Any) -> None:
        if message["type"] == "http.response.start":
            response.status_code = message["status"]
            for name, value in message.get("headers", ()):
                response[name.decode()] = value.decode("latin-1")
        else:
            response.write(message.get("body", b""))

    manager = StreamableHTTPSessionManager(server_for(owner), json_response=True, stateless=True)
    async with manager.run():
        await manager.handle_request(scope | {"headers": headers}, incoming.get, send)
    return response
