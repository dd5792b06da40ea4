"""How many pages of rides are served while feeds are polled."""

import asyncio
import itertools
import random
import re
import shutil
import urllib.request
from contextlib import suppress
from subprocess import PIPE

from . import feeds, trips
from .polling import Figures
from .server import Server
from .services import Postgres, mebibytes, operator, service, until

SECONDS = 10
OTHER_FEEDS = 24
# Has wrk ask for each line of a file in turn.
SCRIPT = """
local requests, turn = {}, 0
function init(args)
  for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format("GET", path) end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local errors = summary.errors
  local failed = errors.status + errors.timeout + errors.read + errors.write + errors.connect
  print("RESULT", summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failed)
end
"""


def paths(routes: int, count: int) -> list[str]:
    chance = random.Random(3)
    found = []
    for _ in range(count):
        route = chance.randrange(routes)
        start, end = sorted(chance.sample(range(trips.STOPS), 2))
        stops = [f"Stop+{trips.stop_id(route, index)}" for index in (start, end)]
        found.append(f"/ride?operator=metro&from={stops[0]}&to={stops[1]}")
    return found


def has_trains(url: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(url, timeout=20) as response:
        return b"<tbody>" in response.read()
    return False


async def load(postgres: Postgres, origin: str, wanted: list[str]) -> tuple[float, float]:
    """Requests a second, and the 99th percentile of their milliseconds."""
    script, listing = postgres.folder / "rides.lua", postgres.folder / "paths"
    script.write_text(SCRIPT)
    listing.write_text("\n".join(wanted))
    options = ["-t1", "-c64", f"-d{SECONDS}", "-s", script, origin, "--", listing]
    wrk = await asyncio.create_subprocess_exec("wrk", *map(str, options), stdout=PIPE)
    output = (await wrk.communicate())[0].decode()
    rate, slowest, failed = map(float, re.findall("RESULT(.*)", output)[0].split())
    if failed:
        raise RuntimeError(f"{failed:.0f} requests failed")
    return rate, slowest


async def measure(postgres: Postgres, routes: int) -> Figures:
    gtfs = trips.write_timetable(postgres.folder / f"gtfs-{routes}", routes)
    alerts = b"".join(feeds.entity(f"a{it}", str(it), stops=0) for it in range(0, routes, 3))
    server = await Server().start()

    def feed(path: str) -> bytes:
        changing = feeds.entity("changing", "1", len(server.polls[path]) // 5, stops=0)
        return feeds.feed([alerts, changing] if path == "metro" else [])

    server.feed = feed
    tables = operator("metro", server.url("metro")) + f'gtfs = "{gtfs}"\n'
    tables += "".join(operator(f"o{it}", server.url(f"o{it}")) for it in range(OTHER_FEEDS))
    figures = {}
    with service("linewatch", postgres, tables) as running:
        origin = f"http://127.0.0.1:{running.port}"
        while not await asyncio.to_thread(has_trains, origin + paths(routes, 1)[0]):
            await asyncio.sleep(0.5)
        await until(lambda: server.poll_count() > 3 * OTHER_FEEDS)
        for count in (1, 10_000):
            server.polls.clear()
            rate, slowest = await load(postgres, origin, paths(routes, count))
            pairs = (pair for times in server.polls.values() for pair in itertools.pairwise(times))
            case = f"{routes} routes, {count} rides"
            figures[f"linewatch a second, {case}"] = rate
            figures[f"linewatch p99 ms, {case}"] = slowest
            figures[f"linewatch longest poll gap s, {case}"] = max(b - a for a, b in pairs)
        figures[f"linewatch MiB, {routes} routes"] = mebibytes(running.pid)
    return figures


async def ride(postgres: Postgres) -> Figures:
    """Target: 2,000 pages a second, while 25 feeds are polled once a second."""
    if not shutil.which("wrk"):
        print("  skipped: it needs wrk")
        return {}
    return await measure(postgres, 50) | await measure(postgres, 500)
