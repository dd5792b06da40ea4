"""Feeds, timetables, webhooks and Slack on one loopback port. Any path can be made to misbehave."""

import asyncio
import contextlib
import json
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from ..feeds import entity, feed
from ..services import operator, subscriber, until
from .measure import seconds_until

Answer = Callable[[asyncio.StreamWriter], Awaitable[None]]


@dataclass
class Request:
    at: float
    body: bytes


def head(length: int) -> bytes:
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % length


def whole(body: bytes) -> Answer:
    async def answer(writer: asyncio.StreamWriter) -> None:
        writer.write(head(len(body)) + body)

    return answer


async def hang(_: asyncio.StreamWriter) -> None:
    """Sends nothing, so the connection stays open until the client gives up."""


class Outside:
    def __init__(self) -> None:
        self.port = 0
        # By the first part of a path.
        self.answers: dict[str, Answer] = {"hook": whole(b"ok"), "hang": hang, "slack": self.slack}
        self.requests: dict[str, list[Request]] = defaultdict(list)

    async def start(self) -> "Outside":
        self.listener = await asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=4096)
        self.port = self.listener.sockets[0].getsockname()[1]
        return self

    def url(self, path: str) -> str:
        return f"http://127.0.0.1:{self.port}/{path}"

    def paths_asked(self, first_part: str) -> int:
        """How many paths that start so have had a request."""
        asked = (path for path, requests in self.requests.items() if requests)
        return sum(path.startswith(f"{first_part}/") for path in asked)

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # uvloop raises RuntimeError for a write to a connection that has closed.
        ended = (OSError, RuntimeError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ended):
            while True:
                lines = await reader.readuntil(b"\r\n\r\n")
                _, _, length = lines.lower().partition(b"content-length:")
                body = await reader.readexactly(int(length.split(b"\r", 1)[0] or 0))
                path = lines.split(b" ", 2)[1][1:].decode()
                self.requests[path].append(Request(time.time(), body))
                await self.answers[path.split("/")[0]](writer)

    async def slack(self, writer: asyncio.StreamWriter) -> None:
        result = {"ok": True, "team_id": "TBENCH", "channel": "CBENCH", "ts": f"{time.time():.6f}"}
        await whole(json.dumps(result).encode())(writer)


class Feed:
    """An operator that behaves, though its body may come `delay` seconds after its headers."""

    def __init__(self, outside: Outside, name: str, delay: float = 0) -> None:
        self.outside = outside
        self.name = name
        self.delay = delay
        self.entities: list[bytes] = []
        self.table = operator(name, outside.url(name))
        outside.answers[name] = self.answer

    async def answer(self, writer: asyncio.StreamWriter) -> None:
        body = feed(self.entities)
        writer.write(head(len(body)))
        await asyncio.sleep(self.delay)
        writer.write(body)

    def polls(self) -> list[float]:
        return [request.at for request in self.outside.requests[self.name]]

    async def polled(self) -> None:
        """Returns at the next poll."""
        before = len(self.polls())
        await until(lambda: len(self.polls()) > before)


class Bystanders(Feed):
    """An operator whose routes each have a webhook, to time alerts while others are in trouble."""

    def __init__(self, outside: Outside, count: int, delay: float = 0) -> None:
        super().__init__(outside, "good", delay)
        for number in range(count):
            url = outside.url(f"hook/good{number}")
            self.table += subscriber(f"good{number}", url, self.name, f"good{number}")

    async def seconds_to_tell(self, patience: float = 40) -> float:
        """Publishes an alert for the next webhook. The time includes the wait for a poll."""
        route = f"good{len(self.entities)}"
        self.entities.append(entity(route, route))
        return await seconds_until(lambda: self.outside.requests[f"hook/{route}"], patience)

    async def slowest(self, alerts: int, seconds_apart: float) -> float:
        timed = []
        for _ in range(alerts):
            timed.append(asyncio.create_task(self.seconds_to_tell()))
            await asyncio.sleep(seconds_apart)
        return max(await asyncio.gather(*timed))
