"""Bad days for fetching: bodies that come slowly, or stop."""

import asyncio
import io
import os
import signal
import zipfile

from ..feeds import entity
from ..services import Postgres, mebibytes, operator, service, subscriber, until
from .measure import Measure, seconds_until
from .outside import Answer, Bystanders, Feed, Outside, head, whole

MEBIBYTE = bytes(1 << 20)


def drip(bytes_a_second: int) -> Answer:
    async def answer(writer: asyncio.StreamWriter) -> None:
        writer.write(head(20 * len(MEBIBYTE)))
        while not writer.is_closing():
            writer.write(bytes(bytes_a_second // 2))
            await asyncio.sleep(0.5)

    return answer


async def stall(writer: asyncio.StreamWriter) -> None:
    writer.write(head(31 * len(MEBIBYTE)))
    for _ in range(30):
        writer.write(MEBIBYTE)
        await writer.drain()


def bad_feeds(outside: Outside, count: int, answer: Answer) -> str:
    outside.answers["bad"] = answer
    return "".join(operator(f"bad{it}", outside.url(f"bad/{it}")) for it in range(count))


async def dripping_feeds(postgres: Postgres) -> list[Measure]:
    """150 feeds drip their bodies for ever. A good feed's body takes 0.7 s."""
    outside = await Outside().start()
    good = Bystanders(outside, 10, delay=0.7)
    with service("linewatch", postgres, good.table + bad_feeds(outside, 150, drip(2))):
        await until(lambda: outside.paths_asked("bad") == 150)
        return [Measure("s to tell the good feed's alert", await good.slowest(10, 4), 10)]


async def stalled_feeds(postgres: Postgres) -> list[Measure]:
    """40 feeds each send 30 MiB and stall."""
    outside = await Outside().start()
    good = Bystanders(outside, 10)
    with service("linewatch", postgres, good.table + bad_feeds(outside, 40, stall)) as started:
        await until(lambda: outside.paths_asked("bad") == 40)
        slowest = await good.slowest(10, 4)
        return [
            Measure("peak MiB", mebibytes(started.pid), 512),
            Measure("s to tell a good feed's alert", slowest, 10),
        ]


def small_timetable() -> bytes:
    tables = {
        "agency": "agency_name,agency_timezone\nMetro,UTC",
        "routes": "route_id,route_long_name,route_type\nr1,Harbour Line,1",
        "stops": "stop_id,stop_name\ns1,Elm\ns2,Quay",
        "trips": "route_id,trip_id\nr1,t1",
        "stop_times": "trip_id,stop_id,stop_sequence\nt1,s1,1\nt1,s2,2",
    }
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        for name, rows in tables.items():
            files.writestr(f"{name}.txt", rows)
    return archive.getvalue()


async def trickling_timetables(postgres: Postgres) -> list[Measure]:
    """Four timetables trickle in at 2 kB a second, and then a fifth operator is added."""
    outside = await Outside().start()
    outside.answers["trickle"] = drip(2000)
    outside.answers["gtfs"] = whole(small_timetable())
    tables = ""
    for number in range(4):
        tables += Feed(outside, f"slow{number}").table
        tables += f'gtfs = "{outside.url(f"trickle/{number}")}"\n'
    fifth = Feed(outside, "fifth")
    fifth.entities.append(entity("news", "r1"))
    with service("linewatch", postgres, tables) as started:
        await until(lambda: outside.paths_asked("trickle"))
        # A build may download fewer at once.
        await seconds_until(lambda: outside.paths_asked("trickle") == 4, 10)
        with started.config.open("a") as config:
            config.write(f'{fifth.table}gtfs = "{outside.url("gtfs")}"\n')
            # Only the timetable knows the route by this name.
            config.write(subscriber("rider", outside.url("hook/rider"), "fifth", "Harbour Line"))
        os.kill(started.pid, signal.SIGHUP)
        loaded = await seconds_until(lambda: outside.paths_asked("hook"), 75)
    return [Measure("s until the fifth is in use", loaded, 60)]
