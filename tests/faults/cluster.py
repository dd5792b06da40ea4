"""What every scenario has: a database, the stand-ins, a configuration file and replicas."""

import asyncio
import contextlib
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path

import checker
from database import Postgres, Proxy
from log import GaveUp, Log
from operators import Feed
from replica import LEASE, PATIENCE, Replica
from stand_ins import StandIns

SECRET = "0123456789abcdef0123456789abcdef"


class Cluster:
    def __init__(self, folder: Path, log: Log, seed: int) -> None:
        self.folder, self.log = folder, log
        self.random = random.Random(seed)
        self.stand_ins = StandIns(log, seed)
        self.postgres = Postgres(folder / "postgres")
        self.replicas: list[Replica] = []
        self.tables: list[str] = []

    @contextlib.asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            await self.stand_ins.start()
            await self.postgres.start()
            yield
        finally:
            for replica in self.replicas:
                await replica.discard()
            await self.postgres.crash()

    def url(self, path: str) -> str:
        return f"{self.stand_ins.origin}/{path}"

    def new_feed(self, name: str) -> tuple[Feed, str]:
        """With its table, for the file or the catalog."""
        feed = self.stand_ins.feeds[name] = Feed(name, random.Random(self.random.random()), self.log)
        keys = 'interval = "1s"\ntimeout = "3s"\ntimezone = "UTC"'
        return feed, f'[[operators]]\nid = "{name}"\nurl = "{self.url(f"feed/{name}")}"\n{keys}'

    def add_feed(self, name: str) -> Feed:
        feed, table = self.new_feed(name)
        self.tables.append(table)
        return feed

    def add_destination(self, name: str, kind: str, follows: list[str]) -> None:
        address = f'channel = "{name}"' if kind == "slack" else f'url = "{self.url(f"hook/{name}")}"'
        self.tables.append(f'[[destinations]]\nid = "{name}"\nkind = "{kind}"\n{address}')
        self.log.add("destination", id=name, feeds=follows)

    def add_subscriber(self, name: str, kind: str, feeds: list[Feed]) -> None:
        self.add_destination(name, kind, [feed.id for feed in feeds])
        self.tables += [f'[[subscriptions]]\ndestination = "{name}"\noperator = "{feed.id}"' for feed in feeds]

    def write_configuration(self) -> None:
        tables = [
            f'[server]\nlisten = "127.0.0.1:0"\nadmin_token = "{SECRET}"\nallow_private_webhooks = true',
            f'[database]\nencryption_key = "{SECRET}"\n[cluster]\nlease = "{LEASE}s"',
            f'[slack]\nbot_token = "xoxb-faults"\nsigning_secret = "{SECRET}"\napi_url = "{self.url("slack")}"',
        ]
        (self.folder / "linewatch.toml").write_text("\n".join(tables + self.tables))

    async def start_replica(self, binary: Path, database: str = "postgres") -> Replica:
        place, proxy = "abcdef"[len(self.replicas)], Proxy(self.postgres)
        replica = Replica(place, binary, database, self.folder, proxy, self.stand_ins.origin, self.log)
        self.replicas.append(replica)
        await proxy.start()
        await replica.start()
        return replica

    async def catch_up(
        self, calm: float, patience: float = PATIENCE, look: Callable[[], Awaitable[None]] | None = None
    ) -> None:
        """Waits until nothing is owed, and nothing has been sent for `calm` seconds, however slow the machine is."""
        deadline = self.log.now() + patience
        while self.log.now() < deadline:
            seen = len(self.log.events)
            await asyncio.sleep(calm)
            if look:
                await look()
            if all(event["type"] not in ("request", "confirmed") for event in self.log.events[seen:]):
                found = await asyncio.to_thread(lambda events: checker.Run(events).violations(), list(self.log.events))
                if not any(each.rule in ("final-state", "retry-missing") for each in found):
                    return
        raise GaveUp(f"messages were still owed or being sent after {patience} s")
