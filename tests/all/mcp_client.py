"""Talks to `crawlite mcp` with the protocol's own Python client, and prints what it is told.

Usage: mcp_client.py CRAWLITE MODE, where MODE is `auto` for the current revision, or `legacy`.
"""

import asyncio
import sys

from mcp import Client, StdioServerParameters, stdio_client
from mcp.types import TextContent

CALLS = [
    ("read", {"address": "index.html#firing"}),
    ("sql", {"query": "SELECT Title FROM Pages"}),
    ("sql", {"query": "DELETE FROM Keywords"}),
]


async def converse(crawlite: str, mode: str) -> None:
    server = StdioServerParameters(command=crawlite, args=["mcp", "-q"])
    async with Client(stdio_client(server), mode=mode) as client:
        print(client.protocol_version, "- web: 1 page" in (client.instructions or ""))
        print(*(tool.name for tool in (await client.list_tools()).tools))
        for name, arguments in CALLS:
            result = await client.call_tool(name, arguments)
            texts = [part.text for part in result.content if isinstance(part, TextContent)]
            print("error" if result.is_error else " ".join("".join(texts).split()))


if __name__ == "__main__":
    asyncio.run(asyncio.wait_for(converse(*sys.argv[1:]), 120))
