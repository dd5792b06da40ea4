"""What it costs to watch feeds."""

import asyncio
import itertools
import re
import statistics
import time
import urllib.request
from collections.abc import Callable

from .feeds import copy_for, entity, feed, large_entity
from .server import Server
from .services import (
    Postgres,
    Service,
    cpu_seconds,
    example,
    mebibytes,
    operator,
    running,
    service,
    subscriber,
    until,
)

Figures = dict[str, float]
FEEDS = 25

# Copies one real row, as if a hundred thousand incidents had come and gone in the last month.
HISTORY = """
    INSERT INTO incidents (id, operator, version, opened_at, ended_at, gone_at, body)
        SELECT 'old' || n, 'op' || n % 25, 0, now() - interval '9 days', now() - interval '8 days',
            now() - interval '8 days', (SELECT body FROM incidents LIMIT 1)
        FROM generate_series(1, 100000) n;
    INSERT INTO incident_events
        SELECT id, 1, opened_at, 'opened', '', '' FROM incidents WHERE version = 0;
    ANALYZE;
    CHECKPOINT"""


def numbered_operators(server: Server, count: int, interval: str = "1s") -> str:
    """Operator `opN` polls the path `N`."""
    return "".join(operator(f"op{n}", server.url(str(n)), interval) for n in range(count))


async def cadence(postgres: Postgres) -> Figures:
    """24 feeds that answer in 0.5 to 7 s, at a 60 s interval."""

    async def measure(name: str) -> Figures:
        server = await Server().start()
        server.feed = lambda _: feed([])
        server.delay = lambda path: 0.5 + 6.5 * int(path) / 23

        def each_was_polled_three_times() -> bool:
            return len(server.polls) == 24 and min(map(len, server.polls.values())) >= 3

        with service(name, postgres, numbered_operators(server, 24, "60s")):
            await until(each_was_polled_three_times, patience=240)
        periods = [times[2] - times[1] for times in server.polls.values()]
        phases = sorted(times[2] % 60 for times in server.polls.values())
        gaps = [later - earlier for earlier, later in itertools.pairwise([*phases, phases[0] + 60])]
        return {
            f"{name} shortest s": min(periods),
            f"{name} longest s": max(periods),
            f"{name} widest gap s": max(gaps),
        }

    parts = await asyncio.gather(*map(measure, ["linewatch", "baseline", "lockstep"]))
    return {key: value for part in parts for key, value in part.items()}


async def milliseconds_per_poll(server: Server, cpu: Callable[[], float]) -> float:
    settled = server.poll_count() + 100
    await until(lambda: server.poll_count() >= settled)
    cpu_before = cpu()
    polls = server.poll_count()
    await until(lambda: server.poll_count() >= polls + 500)
    return 1000 * (cpu() - cpu_before) / (server.poll_count() - polls)


class LargeFeeds:
    """25 feeds. While `is_changing`, one alert of each changes at every poll."""

    def __init__(self, server: Server, alerts: int) -> None:
        self.server = server
        self.is_changing = False
        self.versions = [large_entity(0, version) for version in range(200)]
        steady = b"".join(large_entity(number) for number in range(1, alerts))
        self.copies = {str(number): copy_for(number, steady) for number in range(FEEDS)}
        server.feed = self.serve

    def serve(self, path: str) -> bytes:
        version = len(self.server.polls[path]) if self.is_changing else 0
        return feed([self.versions[version], self.copies[path]])


async def cost_of_polls(
    name: str, postgres: Postgres, alerts: int, history: bool = False
) -> Figures:
    server = await Server().start()
    feeds = LargeFeeds(server, alerts)
    tables = numbered_operators(server, FEEDS)
    tables += "".join(
        subscriber(f"d{n}", server.url("hook"), f"op{n}", "route1") for n in range(FEEDS)
    )
    with service(name, postgres, tables) as started:
        await until(lambda: server.poll_count() >= 2 * FEEDS and len(server.posts) >= FEEDS)
        if history:
            await asyncio.to_thread(started.sql, HISTORY)
        unchanged = await milliseconds_per_poll(server, started.cpu)
        feeds.is_changing = True
        changed = await milliseconds_per_poll(server, started.cpu)
        return {
            f"{name} unchanged ms": unchanged,
            f"{name} changed ms": changed,
            f"{name} MiB": mebibytes(started.pid),
            f"{name} MiB less code": mebibytes(started.pid, "RssAnon"),
        }


async def cost_of_bare_gets(postgres: Postgres, alerts: int) -> Figures:
    server = await Server().start()
    LargeFeeds(server, alerts)
    command = [example("floor"), *(server.url(str(number)) for number in range(FEEDS))]
    with running(command, postgres.folder / "floor.log") as floor:
        cost = await milliseconds_per_poll(server, lambda: cpu_seconds(floor.pid))
    return {"floor unchanged ms": cost}


async def polls(postgres: Postgres) -> Figures:
    """CPU per poll, PostgreSQL's included, and peak memory, for 25 feeds of 99 alerts."""
    figures = {"feed KB": len(feed(map(large_entity, range(99)))) / 1000}
    figures |= await cost_of_bare_gets(postgres, 99)
    figures |= await cost_of_polls("linewatch", postgres, 99)
    figures |= await cost_of_polls("baseline", postgres, 99)
    return figures


async def large_feeds(postgres: Postgres) -> Figures:
    """The same with 990 alerts in each feed."""
    figures = await cost_of_bare_gets(postgres, 990)
    figures |= await cost_of_polls("linewatch", postgres, 990)
    figures |= await cost_of_polls("baseline", postgres, 990)
    return figures


async def long_history(postgres: Postgres) -> Figures:
    """The same with 99 alerts, and 100,000 ended incidents stored."""
    return await cost_of_polls("linewatch", postgres, 99, history=True)


def lateness_buckets(started: Service) -> dict[float, float]:
    with urllib.request.urlopen(f"http://127.0.0.1:{started.port}/metrics") as page:
        metrics = page.read().decode()
    buckets = re.findall(r'linewatch_poll_lateness_seconds_bucket\{le="(.+)"\} (\S+)', metrics)
    return {float(bound): float(count) for bound, count in buckets}


async def many_operators(postgres: Postgres, count: int) -> Figures:
    server = await Server().start()
    steady = b"".join(entity(f"a{number}", f"route{number}") for number in range(1, 20))
    versions = [entity("a0", "route0", version) for version in range(10)]

    def serve(path: str) -> bytes:
        """One of the twenty alerts changes at every fifth poll. The operators take turns."""
        number = int(path)
        version = (len(server.polls[path]) + number % 5) // 5
        return feed([copy_for(number, versions[version] + steady)])

    server.feed = serve
    tables = numbered_operators(server, count, "60s")
    with service("linewatch", postgres, tables) as started:
        await until(lambda: len(server.polls) == count)
        await asyncio.sleep(30)
        before = await asyncio.to_thread(lateness_buckets, started)
        cpu_before = started.cpu()
        polls_before = server.poll_count()
        await asyncio.sleep(60)
        cpu = started.cpu() - cpu_before
        polled = server.poll_count() - polls_before
        after = await asyncio.to_thread(lateness_buckets, started)
        peak = mebibytes(started.pid)
    counts = {bound: after[bound] - before[bound] for bound in after}
    p99 = min(bound for bound, seen in counts.items() if seen >= 0.99 * max(counts.values()))
    return {
        "p99 lateness under ms": 1000 * p99,
        "MiB": peak,
        "CPU per poll ms": 1000 * cpu / polled,
        "polls": polled,
    }


async def operators_1k(postgres: Postgres) -> Figures:
    """1,000 operators at 60 s, with 20 alerts each and 1% of alerts changing per poll."""
    return await many_operators(postgres, 1_000)


async def operators_10k(postgres: Postgres) -> Figures:
    """The same with 10,000."""
    return await many_operators(postgres, 10_000)


async def idle(postgres: Postgres) -> Figures:
    """What the database does for 25 quiet operators at 60 s."""
    server = await Server().start()
    server.feed = lambda _: feed([large_entity(0)])
    with service("linewatch", postgres, numbered_operators(server, 25, "60s")):
        await asyncio.sleep(8)
        cpu = postgres.cpu()
        since = time.time()
        await asyncio.sleep(20)
        return {"PostgreSQL % of a core": 100 * (postgres.cpu() - cpu) / (time.time() - since)}


async def churn(postgres: Postgres) -> Figures:
    """Half an hour of edits, new alerts and all-clears on 20 feeds, told to 100 webhooks."""
    server = await Server().start()

    def changing(path: str) -> bytes:
        second = len(server.polls[path]) + int(path)
        edited = [
            entity(f"e{number}", f"route{number}", (second + 2 * number) // 20)
            for number in range(10)
        ]
        return feed([*edited, entity(f"passing{second // 120}", "route0")])

    server.feed = changing
    tables = numbered_operators(server, 20)
    tables += "".join(
        subscriber(f"d{n}", server.url("hook"), f"op{n % 20}", f"route{n // 20}")
        for n in range(100)
    )
    size = "SELECT sum(pg_total_relation_size(relid)) / 1048576.0 FROM pg_stat_user_tables"
    rewritten = """
        WHERE relname IN
            ('operators', 'feeds', 'destinations', 'threads', 'incidents', 'replicas')"""
    figures: Figures = {}
    with service("linewatch", postgres, tables, 'retention = "5m"') as started:
        for minute in range(5, 31, 5):
            await asyncio.sleep(300)
            figures[f"minute {minute} MiB"] = mebibytes(started.pid, "VmRSS")
            figures[f"minute {minute} tables MiB"] = float(started.sql(size))
            figures[f"minute {minute} rewritten tables MiB"] = float(started.sql(size + rewritten))
    figures["messages"] = len(server.posts)
    figures["median polls"] = statistics.median(map(len, server.polls.values()))
    return figures
