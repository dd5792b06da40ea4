"""Slack and an administrator's script. Each request goes to any replica, whatever state that is in."""

import asyncio
import contextlib
import hashlib
import hmac
import itertools
import json
import random
import time
from typing import Any
from urllib.parse import urlencode

from cluster import SECRET, Cluster
from log import GaveUp
from replica import PATIENCE, Replica
from stand_ins import TEAM

SLACKS_DEADLINE = 3
SLACKS_RETRIES = 3
SECONDS_FOR_A_REPLY = 5


class Clients:
    def __init__(self, cluster: Cluster, replicas: list[Replica] | None = None) -> None:
        self.cluster, self.log = cluster, cluster.log
        self.replicas = replicas or cluster.replicas
        self.random = random.Random(cluster.random.random())
        self.numbers = itertools.count(1)

    async def request(self, method: str, path: str, headers: dict[str, str], body: str) -> tuple[int, str]:
        """The status is 0 if no whole answer came in time."""
        running = [replica for replica in self.replicas if replica.is_running]
        if not running:
            return 0, ""
        headers = headers | {"content-length": str(len(body))}
        lines = [f"{method} {path} HTTP/1.0", *(f"{name}: {value}" for name, value in headers.items()), "", body]
        try:
            async with asyncio.timeout(SLACKS_DEADLINE):
                reader, writer = await asyncio.open_connection("127.0.0.1", self.random.choice(running).port)
                with contextlib.closing(writer):
                    writer.write("\r\n".join(lines).encode())
                    head = await reader.readuntil(b"\r\n\r\n")
                    _, _, length = head.lower().partition(b"content-length:")
                    answer = await reader.readexactly(int(length.split(b"\r")[0] or 0))
        except (OSError, asyncio.IncompleteReadError):
            return 0, ""
        return int(head.split()[1]), answer.decode()

    async def until_ready(self) -> None:
        deadline = self.log.now() + PATIENCE
        while (await self.request("GET", "/readyz", {}, ""))[0] != 200:
            if self.log.now() > deadline:
                raise GaveUp("the replica never became ready")
            await asyncio.sleep(0.1)

    async def api(self, method: str, path: str, keys: dict[str, Any] | None = None) -> Any:
        """Tries until it gets an answer, as the API allows."""
        headers = {"authorization": f"Bearer {SECRET}", "content-type": "application/json"}
        deadline = self.log.now() + PATIENCE
        while self.log.now() < deadline:
            status, answer = await self.request(method, f"/api/v1/{path}", headers, json.dumps(keys) if keys else "")
            if 200 <= status < 300:
                return json.loads(answer or "null")
            # A replica that thaws finds that the request has taken too long, and answers 408.
            if status not in (0, 408, 503):
                raise GaveUp(f"{method} {path} answered {status}: {answer}")
            await asyncio.sleep(0.5)
        raise GaveUp(f"{method} {path} got no answer")

    async def subscribe_by_api(self, name: str, operator: str) -> None:
        await self.api("POST", "destinations", {"id": name, "kind": "webhook", "url": self.cluster.url(f"hook/{name}")})
        await self.api("POST", "subscriptions", {"destination": name, "operator": operator})

    async def subscriptions(self) -> dict[str, list[dict[str, Any]]]:
        """By the name under which the stand-ins know their destination."""
        found: dict[str, list[dict[str, Any]]] = {}
        cursor: dict[str, str] = {}
        while True:
            page = await self.api("GET", f"subscriptions?{urlencode({'limit': 500} | cursor)}")
            for each in page["items"]:
                found.setdefault(each["destination"].removeprefix(f"slack:{TEAM}:"), []).append(each)
            if not page["next_cursor"]:
                return found
            cursor = {"cursor": page["next_cursor"]}

    def new_person(self) -> str:
        return f"U{next(self.numbers):08}"

    def new_change(self) -> str:
        """It has the form of a Slack message's id."""
        return f"{next(self.numbers)}.000200"

    async def say(self, change: str, person: str, text: str, is_message: bool = False) -> bool:
        """Says it once, and returns whether it was confirmed in time. A later confirmation is logged too."""
        confirmation = self.cluster.stand_ins.confirmations[change] = asyncio.Event()
        await (self.message if is_message else self.command)(change, person, text)
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(confirmation.wait(), SECONDS_FOR_A_REPLY)
        return confirmation.is_set()

    async def command(self, change: str, person: str, text: str) -> None:
        fields = {"command": "/commute", "text": text, "team_id": TEAM, "user_id": person, "channel_id": f"D{person}"}
        fields |= {"trigger_id": change, "response_url": self.cluster.url(f"response/{change}")}
        status, answer = await self.signed(urlencode(fields), "application/x-www-form-urlencoded")
        if status == 200 and answer:
            self.cluster.stand_ins.hear_reply(change, answer)

    async def message(self, change: str, person: str, text: str) -> None:
        """In a thread of its own, by which its reply is known."""
        event = {"type": "message", "channel_type": "im", "channel": f"D{person}", "user": person, "text": text}
        envelope = {"type": "event_callback", "team_id": TEAM, "event_id": f"Ev{change}"}
        body = json.dumps(envelope | {"event": event | {"thread_ts": change}})
        for _ in range(1 + SLACKS_RETRIES):
            status, _ = await self.signed(body, "application/json")
            # Half of the acknowledgements are lost on their way, so Slack sends the event again.
            if status == 200 and self.random.random() < 0.5:
                return

    async def signed(self, body: str, content_type: str) -> tuple[int, str]:
        now = str(int(time.time()))
        signature = hmac.new(SECRET.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256).hexdigest()
        headers = {"x-slack-request-timestamp": now, "x-slack-signature": f"v0={signature}"}
        return await self.request("POST", "/slack/events", headers | {"content-type": content_type}, body)
