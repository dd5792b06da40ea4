"""What it costs to watch feeds."""

import asyncio
import itertools
import statistics
import time
import urllib.request

from .feeds import copy_for, entity, feed, large_entity
from .server import Server
from .services import Postgres, Service, mebibytes, operator, service, subscriber, until

Figures = dict[str, float]

# Copies one real row, as if a hundred thousand incidents had come and gone in the last month.
HISTORY = """
    INSERT INTO incidents SELECT 'old' || n, 'op' || n % 25, 0, now() - interval '9 days', now() - interval '8 days',
        now() - interval '8 days', (SELECT body FROM incidents LIMIT 1) FROM generate_series(1, 100000) n;
    INSERT INTO incident_events SELECT id, 1, opened_at, 'opened', '', '' FROM incidents WHERE version = 0;
    ANALYZE; CHECKPOINT"""


async def cadence(postgres: Postgres) -> Figures:
    """24 feeds that answer in 0.5 to 7 s, at a 60 s interval."""

    async def measure(name: str) -> Figures:
        server = await Server().start()
        server.feed, server.delay = lambda _: feed([]), lambda path: 0.5 + 6.5 * int(path) / 23
        with service(name, postgres, "".join(operator(f"op{n}", server.url(str(n)), "60s") for n in range(24))):
            await until(lambda: len(server.polls) == 24 and min(map(len, server.polls.values())) >= 3, 240)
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


async def cost_of_polls(name: str, postgres: Postgres, alerts: int, history: bool = False) -> Figures:
    server, is_changing = await Server().start(), False
    steady = b"".join(large_entity(number) for number in range(1, alerts))
    versions = [large_entity(0, version) for version in range(200)]
    copies = {str(n): copy_for(n, steady) for n in range(25)}
    server.feed = lambda path: feed([versions[len(server.polls[path]) if is_changing else 0], copies[path]])
    tables = "".join(operator(f"op{n}", server.url(str(n))) for n in range(25))
    tables += "".join(subscriber(f"d{n}", server.url("hook"), f"op{n}", "route1") for n in range(25))

    async def milliseconds_per_poll(running: Service) -> float:
        settled = server.poll_count() + 100
        await until(lambda: server.poll_count() >= settled)
        cpu, polls = running.cpu(), server.poll_count()
        await until(lambda: server.poll_count() >= polls + 250)
        return 1000 * (running.cpu() - cpu) / (server.poll_count() - polls)

    with service(name, postgres, tables) as running:
        await until(lambda: server.poll_count() >= 50 and len(server.posts) >= 25)
        if history:
            await asyncio.to_thread(running.sql, HISTORY)
        unchanged = await milliseconds_per_poll(running)
        is_changing = True
        changed = await milliseconds_per_poll(running)
        return {f"{name} unchanged ms": unchanged, f"{name} changed ms": changed, f"{name} MiB": mebibytes(running.pid)}


async def polls(postgres: Postgres) -> Figures:
    """CPU per poll, PostgreSQL's included, and peak memory, for 25 feeds of 99 alerts."""
    figures = {"feed KB": len(feed(map(large_entity, range(99)))) / 1000}
    return figures | await cost_of_polls("linewatch", postgres, 99) | await cost_of_polls("baseline", postgres, 99)


async def large_feeds(postgres: Postgres) -> Figures:
    """The same with 990 alerts in each feed."""
    return await cost_of_polls("linewatch", postgres, 990) | await cost_of_polls("baseline", postgres, 990)


async def long_history(postgres: Postgres) -> Figures:
    """The same with 99 alerts, and 100,000 ended incidents stored."""
    return await cost_of_polls("linewatch", postgres, 99, history=True)


def lateness_buckets(running: Service) -> dict[float, float]:
    with urllib.request.urlopen(f"http://127.0.0.1:{running.port}/metrics") as page:
        lines = [
            line for line in page.read().decode().splitlines() if line.startswith("linewatch_poll_lateness_seconds_b")
        ]
    return {float(line.split('"')[1]): float(line.split()[-1]) for line in lines}


async def many_operators(postgres: Postgres, count: int) -> Figures:
    server = await Server().start()
    steady = b"".join(entity(f"a{number}", f"route{number}") for number in range(1, 20))
    versions = [entity("a0", "route0", version) for version in range(10)]
    # Each poll of one operator in five changes one of its twenty alerts.
    server.feed = lambda path: feed(
        [copy_for(int(path), versions[(len(server.polls[path]) + int(path)) // 5 - int(path) // 5] + steady)]
    )
    tables = "".join(operator(f"op{n}", server.url(str(n)), "60s") for n in range(count))
    with service("linewatch", postgres, tables) as running:
        await until(lambda: len(server.polls) == count)
        await asyncio.sleep(30)
        before, cpu, polled = await asyncio.to_thread(lateness_buckets, running), running.cpu(), server.poll_count()
        await asyncio.sleep(60)
        cpu, polled = running.cpu() - cpu, server.poll_count() - polled
        after, peak = await asyncio.to_thread(lateness_buckets, running), mebibytes(running.pid)
    counts = {bound: after[bound] - before[bound] for bound in after}
    p99 = min(bound for bound, seen in counts.items() if seen >= 0.99 * max(counts.values()))
    return {"p99 lateness under ms": 1000 * p99, "MiB": peak, "CPU per poll ms": 1000 * cpu / polled, "polls": polled}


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
    with service("linewatch", postgres, "".join(operator(f"op{n}", server.url(str(n)), "60s") for n in range(25))):
        await asyncio.sleep(8)
        cpu, started = postgres.cpu(), time.time()
        await asyncio.sleep(20)
        return {"PostgreSQL % of a core": 100 * (postgres.cpu() - cpu) / (time.time() - started)}


async def churn(postgres: Postgres) -> Figures:
    """Half an hour of edits, new alerts and all-clears on 20 feeds, told to 100 webhooks."""
    server = await Server().start()

    def changing(path: str) -> bytes:
        second = len(server.polls[path]) + int(path)
        edited = [entity(f"e{number}", f"route{number}", (second + 2 * number) // 20) for number in range(10)]
        return feed([*edited, entity(f"passing{second // 120}", "route0")])

    server.feed = changing
    tables = "".join(operator(f"op{n}", server.url(str(n))) for n in range(20))
    tables += "".join(subscriber(f"d{n}", server.url("hook"), f"op{n % 20}", f"route{n // 20}") for n in range(100))
    size = "SELECT sum(pg_total_relation_size(relid)) / 1048576.0 FROM pg_stat_user_tables"
    figures: Figures = {}
    with service("linewatch", postgres, tables, 'retention = "5m"') as running:
        for minute in range(5, 31, 5):
            await asyncio.sleep(300)
            figures[f"minute {minute} MiB"] = mebibytes(running.pid, "VmRSS")
            figures[f"minute {minute} tables MiB"] = float(running.sql(size))
            rewritten = " WHERE relname IN ('operators', 'destinations', 'threads', 'incidents', 'replicas')"
            figures[f"minute {minute} rewritten tables MiB"] = float(running.sql(size + rewritten))
    return figures | {"messages": len(server.posts), "median polls": statistics.median(map(len, server.polls.values()))}
