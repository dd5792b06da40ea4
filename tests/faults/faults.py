"""The faults. Each logs when it began and ended, and which processes it could have hurt."""

import asyncio
import contextlib
import random
import signal
from collections.abc import Iterator
from dataclasses import dataclass, field

from database import Postgres
from log import Log
from replica import LEASE, Replica
from stand_ins import StandIns

OF_ONE_REPLICA = ["kill", "freeze", "cut", "black-hole"]
OF_STAND_INS = [f"{side}-{trouble}" for side in ("feed", "chat") for trouble in ("429", "5xx", "hang")]
# The two that stop the whole cluster come half as often.
DECK = 2 * (OF_ONE_REPLICA + OF_STAND_INS) + ["rolling-restart", "database-crash"]


def deal(count: int, source: random.Random) -> list[str]:
    """Whole decks, so that even a short run has every kind."""
    return [kind for _ in range(0, count, len(DECK)) for kind in source.sample(DECK, len(DECK))][:count]


@dataclass
class Faults:
    log: Log
    postgres: Postgres
    replicas: list[Replica]
    stand_ins: StandIns
    destinations: list[str]
    database_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def inject(self, kind: str, source: random.Random) -> None:
        if kind in OF_STAND_INS:
            await self.trouble(kind, source)
        elif kind in OF_ONE_REPLICA:
            replica = source.choice(self.replicas)
            async with replica.lock:
                await self.hurt(replica, kind, source)
        elif kind == "rolling-restart":
            for replica in self.replicas:
                async with replica.lock:
                    with self.logged(kind, [replica]):
                        await replica.stop(signal.SIGTERM)
                    await replica.start()
        else:
            async with self.database_lock:
                with self.logged(kind, self.replicas):
                    await self.postgres.crash()
                    await asyncio.sleep(source.uniform(0, LEASE))
                    await self.postgres.start()

    async def hurt(self, replica: Replica, kind: str, source: random.Random) -> None:
        proxy, past_the_lease = replica.proxy, source.uniform(1.2, 2) * LEASE
        with self.logged(kind, [replica]):
            if kind == "kill":
                await replica.stop(signal.SIGKILL)
            elif kind == "freeze":
                replica.send(signal.SIGSTOP)
                self.stand_ins.frozen.add(replica.name)
                await asyncio.sleep(past_the_lease)
                self.stand_ins.frozen.remove(replica.name)
                replica.send(signal.SIGCONT)
            elif kind == "cut":
                proxy.is_refusing = True
                proxy.cut()
                await asyncio.sleep(source.choice([0, past_the_lease]))
                proxy.is_refusing = False
            else:
                proxy.is_flowing.clear()
                await asyncio.sleep(past_the_lease)
                # What was held up is either lost, or reaches the database long after it was sent.
                if source.random() < 0.5:
                    proxy.cut()
                proxy.is_flowing.set()
        if kind == "kill":
            await asyncio.sleep(source.uniform(0, LEASE))
            await replica.start()
        elif kind == "freeze":
            # Only its sender knows that a request was late, so it must live to tell the database.
            async with self.database_lock:
                await asyncio.sleep(LEASE)

    async def trouble(self, kind: str, source: random.Random) -> None:
        side, trouble = kind.split("-")
        names = list(self.stand_ins.feeds) if side == "feed" else self.destinations
        chosen = source.sample(names, max(1, len(names) // 5))
        with self.logged(kind, []):
            self.stand_ins.troubles |= dict.fromkeys(chosen, trouble)
            await asyncio.sleep(source.uniform(1, 5))
            for name in chosen:
                self.stand_ins.troubles.pop(name, None)

    @contextlib.contextmanager
    def logged(self, kind: str, replicas: list[Replica]) -> Iterator[None]:
        start, before = self.log.now(), {replica.name for replica in replicas}
        yield
        processes = sorted(before | {replica.name for replica in replicas})
        self.log.add("fault", kind=kind, start=start, end=self.log.now(), processes=processes)
