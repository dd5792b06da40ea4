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
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from checker import CLEARED
from log import Log
from operators import CANCELLED, LATE, Feed, Railway

RETRY_AFTER = 2
TEAM = "TFAULTS"
MENTION = re.compile(r"([A-Z][a-z]{9}) phase (\d+)")
# An all-clear names the other alerts that still stand. Those lines are no news, and no part of the all-clear.
REMINDER = re.compile(f"Still reported: {MENTION.pattern}")
TRAIN_STATES = {"running 12 minutes late": LATE, "cancelled": CANCELLED, "on time": CLEARED}
TRAIN = re.compile(rf"Your \d+:\d+ from ([A-Z][a-z]{{9}}) is ({'|'.join(TRAIN_STATES)})")
CONFIRMATION = re.compile("You are (already )?subscribed to|Now: |Unsubscribed from")
LOOKUPS: dict[str, dict[str, Any]] = {
    "users.info": {"user": {"tz": "UTC"}},
    "auth.test": {"team_id": TEAM, "user_id": "UBOT"},
}


@dataclass
class Reply:
    status: int
    body: bytes = b""


class StandIns:
    def __init__(self, log: Log, seed: int) -> None:
        self.log, self.random = log, random.Random(seed)
        self.feeds: dict[str, Feed | Railway] = {}
        self.timetables: dict[str, bytes] = {}
        # By feed or destination: "429", "5xx" or "hang". A feed's trouble is its timetable's too.
        self.troubles: dict[str, str] = {}
        self.frozen: set[str] = set()
        # By the id of a change that was asked for in chat, which is also its thread and its response URL.
        self.confirmations: dict[str, asyncio.Event] = {}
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
                target = first.split()[1]
                if not target.startswith(("/", f"{self.origin}/")):
                    self.log.add("complaint", text=f"a replica asked for {target}")
                    return
                _, service, name = urlsplit(target).path.split("/")
                reply = await self.answer(service, name, headers, body, reader)
                if reply is None:
                    await reader.read()
                    return
                wait = f"retry-after: {RETRY_AFTER}\r\n" if reply.status == 429 else ""
                head = f"HTTP/1.1 {reply.status} -\r\n{wait}content-length: {len(reply.body)}\r\n\r\n"
                writer.write(head.encode() + reply.body)

    async def answer(
        self, service: str, name: str, headers: dict[str, str], body: str, reader: asyncio.StreamReader
    ) -> Reply | None:
        if service in ("feed", "gtfs"):
            if trouble := self.troubles.get(name):
                return failure(trouble)
            return Reply(200, self.feeds[name].serve() if service == "feed" else self.timetables[name])
        if name in LOOKUPS:
            return slack_ok(**LOOKUPS[name])
        change = name if service == "response" else json.loads(body).get("thread_ts")
        if change in self.confirmations:
            self.hear_reply(change, body)
            return slack_ok()
        return await self.receive(service, name, headers, body, reader)

    def hear_reply(self, change: str, body: str) -> None:
        is_confirmation = bool(CONFIRMATION.search(body))
        self.log.add("confirmed" if is_confirmation else "replied", change=change, text=json.loads(body).get("text"))
        if is_confirmation:
            self.confirmations[change].set()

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
        states = states_in(payload, body)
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
            thread=payload.get("thread_ts", ts) if service == "slack" else thread_of_event(payload),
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
        return slack_ok(channel=destination, ts=ts) if service == "slack" else Reply(200, b"ok")


def states_in(payload: dict[str, Any], body: str) -> dict[str, int]:
    """What a message says of each alert or ride."""
    is_over = payload.get("type") == "incident.cleared" or "no longer reports" in body
    states = {ride: TRAIN_STATES[words] for ride, words in TRAIN.findall(body)}
    for alert, version in MENTION.findall(REMINDER.sub("", body)):
        states[alert] = CLEARED if is_over else max(int(version), states.get(alert, 0))
    return states


def thread_of_event(payload: dict[str, Any]) -> str | None:
    data: dict[str, str] = payload.get("data", {})
    return data.get("incident") or data.get("thread")


def slack_ok(**fields: Any) -> Reply:
    return Reply(200, json.dumps({"ok": True, **fields}).encode())


def failure(trouble: str) -> Reply | None:
    return {"429": Reply(429), "5xx": Reply(503), "hang": None}[trouble]
