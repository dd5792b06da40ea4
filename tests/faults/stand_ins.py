"""The feeds, Slack and the webhooks' receivers, on one loopback port.

Each replica also names that port as its HTTP proxy, under a user name of its own. So every request says which
process sent it, while all replicas share one configuration file.
"""

import asyncio
import base64
import contextlib
import hashlib
import json
import random
import re
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from checker import CLEARED
from log import Log

RETRY_AFTER = 2
# With three, a destination could be owed a briefing.
MOST_ALERTS = 2
MENTION = re.compile(r"([A-Z][a-z]{9}) phase (\d+)")
# An all-clear names the other alerts that still stand. Those lines are no news, and no part of the all-clear.
REMINDER = re.compile(f"Still reported: {MENTION.pattern}")


@dataclass
class Reply:
    status: int
    body: str = ""


@dataclass
class Feed:
    id: str
    random: random.Random
    versions: dict[str, int] = field(default_factory=dict)

    def change(self) -> tuple[str, int]:
        """Opens, revises or ends an alert, and returns it with its new state. An ended alert never returns."""
        roll = self.random.random()
        if not self.versions or (roll < 0.35 and len(self.versions) < MOST_ALERTS):
            alert = made_up_word(self.random).title()
        else:
            alert = self.random.choice(list(self.versions))
            if roll > 0.7:
                del self.versions[alert]
                return alert, CLEARED
        self.versions[alert] = self.versions.get(alert, 0) + 1
        return alert, self.versions[alert]

    def body(self) -> str:
        header = {"gtfs_realtime_version": "2.0", "timestamp": int(time.time())}
        return json.dumps({"header": header, "entity": [entity(*each) for each in self.versions.items()]})


def made_up_word(source: random.Random) -> str:
    return "".join(source.choice("bdfgklmnprstvz") + source.choice("aeiou") for _ in range(5))


def entity(alert: str, version: int) -> dict[str, Any]:
    """Has a route and words of its own, so that no two alerts are taken for one incident."""
    source = random.Random(alert)
    route, *words = (made_up_word(source) for _ in range(7))
    header = {"translation": [{"text": f"{alert} phase {version} {' '.join(words)}", "language": "en"}]}
    return {"id": alert, "alert": {"effect": "DETOUR", "informed_entity": [{"route_id": route}], "header_text": header}}


class StandIns:
    def __init__(self, log: Log, feeds: list[Feed], seed: int) -> None:
        self.log, self.feeds, self.random = log, {feed.id: feed for feed in feeds}, random.Random(seed)
        # By feed or destination: "429", "5xx" or "hang".
        self.troubles: dict[str, str] = {}
        self.frozen: set[str] = set()
        self.origin = ""
        self.posts = 0

    async def start(self) -> None:
        self.server = await asyncio.start_server(self.serve, "127.0.0.1", 0, backlog=2048)
        self.origin = f"http://127.0.0.1:{self.server.sockets[0].getsockname()[1]}"

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        ended = (OSError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ended):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                body = (await reader.readexactly(int(headers.get("content-length", 0)))).decode()
                _, service, name = urlsplit(first.split()[1]).path.split("/")
                if service == "feed":
                    reply = self.poll(name)
                else:
                    reply = await self.receive(service, name, headers, body, reader)
                if reply is None:
                    await reader.read()
                    return
                wait = f"retry-after: {RETRY_AFTER}\r\n" if reply.status == 429 else ""
                head = f"HTTP/1.1 {reply.status} -\r\n{wait}content-length: {len(reply.body)}\r\n\r\n"
                writer.write((head + reply.body).encode())

    def poll(self, name: str) -> Reply | None:
        if trouble := self.troubles.get(name):
            return failure(trouble)
        self.log.add("served", feed=name, alerts=dict(self.feeds[name].versions))
        return Reply(200, self.feeds[name].body())

    async def receive(
        self, service: str, name: str, headers: dict[str, str], body: str, reader: asyncio.StreamReader
    ) -> Reply | None:
        sender = base64.b64decode(headers["proxy-authorization"].split()[1]).decode().split(":")[0]
        # A request spends a while on its way. If its sender freezes meanwhile, it arrives only after the thaw.
        await asyncio.sleep(self.random.uniform(0, 0.2))
        while sender in self.frozen:
            await asyncio.sleep(0.05)
        payload = json.loads(body)
        destination = payload["channel"] if service == "slack" else name
        is_over = payload.get("type") == "incident.cleared" or "no longer reports" in body
        states: dict[str, int] = {}
        for alert, version in MENTION.findall(REMINDER.sub("", body)):
            states[alert] = CLEARED if is_over else max(int(version), states.get(alert, 0))
        self.posts += 1
        ts = payload.get("ts", f"{self.posts}.000100")
        is_root = service == "slack" and "thread_ts" not in payload and len(states) == 1
        trouble = self.troubles.get(destination)
        request = self.log.add(
            "request",
            until=self.log.now(),
            destination=destination,
            sender=sender,
            states=states,
            reminders={alert: int(version) for alert, version in REMINDER.findall(body)},
            id=headers.get("webhook-id"),
            body=hashlib.sha256(body.encode()).hexdigest()[:16],
            root=ts if is_root else None,
            is_edit=name == "chat.update",
            # A server that fails or hangs may have acted first.
            accepted=trouble is None or (trouble != "429" and self.random.random() < 0.5),
            acknowledged=trouble is None,
            retry_after=RETRY_AFTER if trouble == "429" else 0,
        )
        # Slow answers keep requests in flight for the faults to hit.
        await asyncio.sleep(self.random.uniform(0, 0.2))
        if trouble == "hang":
            with contextlib.suppress(OSError):
                await reader.read()
        request["until"] = self.log.now()
        if trouble:
            return failure(trouble)
        return Reply(200, json.dumps({"ok": True, "channel": destination, "ts": ts}) if service == "slack" else "ok")


def failure(trouble: str) -> Reply | None:
    return {"429": Reply(429), "5xx": Reply(503), "hang": None}[trouble]
