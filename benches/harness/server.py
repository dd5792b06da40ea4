"""Serves feeds and receives webhooks. It parses little HTTP, so that it is never the bottleneck."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from typing import cast

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok"


class Server:
    def __init__(self) -> None:
        self.port = 0
        self.feed: Callable[[str], bytes] = lambda _: b""
        self.delay: Callable[[str], float] = lambda _: 0
        self.polls: dict[str, list[float]] = defaultdict(list)
        self.posts: list[tuple[float, str]] = []

    async def start(self) -> "Server":
        loop = asyncio.get_running_loop()
        listener = await loop.create_server(lambda: Connection(self), "127.0.0.1", backlog=4096)
        self.port = listener.sockets[0].getsockname()[1]
        return self

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}/{path}"

    def poll_count(self) -> int:
        return sum(map(len, self.polls.values()))


class Connection(asyncio.Protocol):
    def __init__(self, server: Server) -> None:
        self.server = server
        self.buffer = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        head, is_whole, body = self.buffer.partition(b"\r\n\r\n")
        _, _, length = head.lower().partition(b"content-length:")
        if not is_whole or len(body) < int(length.split(b"\r", 1)[0] or 0):
            return
        self.buffer = b""
        method, target, _ = head.split(b" ", 2)
        path = target[1:].decode()
        if method == b"POST":
            self.server.posts.append((time.time(), path))
            self.transport.write(OK)
            return
        self.server.polls[path].append(time.time())
        if delay := self.server.delay(path):
            asyncio.get_running_loop().call_later(delay, self.answer, path)
        else:
            self.answer(path)

    def answer(self, path: str) -> None:
        body = self.server.feed(path)
        if not self.transport.is_closing():
            self.transport.write(
                b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
            )
