"""What 100,000 subscriptions in the file cost: a start, and a third of them briefed at once."""

import asyncio
import time
from datetime import UTC, datetime

from .delivery import Publisher
from .feeds import entity
from .polling import Figures
from .server import Server
from .services import Postgres, Service, mebibytes, operator, service, subscriber, until

SUBSCRIPTIONS = 100_000
BRIEFED = 33_334
# The seconds from writing the file until the windows open.
TIME_TO_START = 45


def follows_blue(number: int) -> bool:
    return number % 1002 == 0


def crowd(server: Server, opens: int) -> str:
    """Slack webhooks, of which every third has a window that opens at `opens`."""
    ride = opens // 60 * 60 + 600

    def table(number: int) -> str:
        start = ride if number % 3 == 0 else ride + 7200
        first = datetime.fromtimestamp(start, UTC)
        last = datetime.fromtimestamp(start + 3600, UTC)
        keys = f'when = ["{first:%Y-%m-%d %H:%M}-{last:%H:%M}"]\nlead = "{ride - opens}s"'
        keys += '\ntimezone = "UTC"'
        url = server.url(f"hook/{number}")
        text = subscriber(f"d{number}", url, "op", "red", "slack-webhook", keys)
        return text.replace('["red"]', '["red", "blue"]') if follows_blue(number) else text

    return operator("op", server.url("feed")) + "".join(map(table, range(SUBSCRIPTIONS)))


async def time_the_start(name: str, started: Service, server: Server) -> Figures:
    """Until its feed is polled, and every destination that is due has been planned."""
    since = time.time()
    server.polls.clear()
    await until(server.poll_count)
    await started.settled()
    return {f"{name} s": time.time() - since, f"{name} MiB": mebibytes(started.pid)}


async def start_up(postgres: Postgres) -> Figures:
    """Targets: 5 s for a start when none of the subscriptions has changed, and 250 MiB."""
    server = await Server().start()
    Publisher(server)
    with service("linewatch", postgres, crowd(server, int(time.time()) + 3600)) as started:
        figures = await time_the_start("first start", started, server)
        started.restart()
        figures |= await time_the_start("none changed", started, server)
        started.config.write_text(started.config.read_text().replace('["red"]', '["green"]', 1))
        started.restart()
        return figures | await time_the_start("one changed", started, server)


async def rush_hour(postgres: Postgres) -> Figures:
    """33,334 briefings are due at once, and then an alert for 100 of those. Target: 8 s."""
    server = await Server().start()
    publisher = Publisher(server)
    publisher.entities = [entity(f"open{number}", "red") for number in range(5)]
    opens = int(time.time()) + TIME_TO_START

    def all_are_briefed() -> bool:
        # Counting the posts is cheap, and counting their destinations is not.
        return len(server.posts) >= BRIEFED and len({path for _, path in server.posts}) >= BRIEFED

    with service("linewatch", postgres, crowd(server, opens)) as started:
        await until(lambda: server.poll_count() >= 2)
        await started.settled()
        assert time.time() < opens, "the windows opened before the start was over"
        await asyncio.sleep(opens + 1 - time.time())
        served = await publisher.publish("blue")
        await until(all_are_briefed)
        await started.settled()
        peak = mebibytes(started.pid)
    first_told: dict[str, float] = {}
    news_told: dict[str, float] = {}
    for at, path in server.posts:
        first_told.setdefault(path, at)
        if follows_blue(int(path.split("/")[1])):
            news_told[path] = at
    assert len(news_told) == 100 and min(news_told.values()) > served
    return {
        "all briefings sent s": max(first_told.values()) - opens,
        "alert out s": max(news_told.values()) - served,
        "MiB": peak,
    }
