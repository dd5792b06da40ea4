"""What the catalog costs a search and a start. No operator of the catalog is contacted."""

import asyncio
import statistics
import subprocess
import time

from .feeds import entity, feed
from .polling import Figures
from .server import Server
from .services import BINARY, Postgres, mebibytes, operator, service

SEARCHES = ["montpellier", "san francisco", "metro", "st etienne", "mbta"]
COMMAND_RUNS = 31
STARTS = 11


def command_ms(postgres: Postgres, *arguments: str) -> float:
    times = []
    for _ in range(COMMAND_RUNS):
        started = time.perf_counter()
        command = [BINARY, *arguments]
        subprocess.run(command, cwd=postgres.folder, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times)


async def start(postgres: Postgres, server: Server, tables: str) -> tuple[float, float]:
    """The milliseconds until the first poll, and the MiB that are resident a second later."""
    server.polls.clear()
    with service("linewatch", postgres, operator("own", server.url("0")) + tables) as running:
        started = time.time()
        async with asyncio.timeout(60):
            while not server.polls["0"]:
                await asyncio.sleep(0.02)
        await asyncio.sleep(1)
        return 1000 * (server.polls["0"][0] - started), mebibytes(running.pid, "VmRSS")


async def catalog(postgres: Postgres) -> Figures:
    """Targets: 10 ms for a search, and 20 ms and 3 MiB added to a start with `on_demand`."""
    bare = command_ms(postgres, "--version")
    searches = [command_ms(postgres, "operators", words) for words in SEARCHES]
    server = await Server().start()
    server.feed = lambda _: feed([entity("1", "route-1")])
    added_ms = []
    added_mebibytes = []
    for _ in range(STARTS):
        plain_ms, plain_mebibytes = await start(postgres, server, "")
        ms, resident = await start(postgres, server, "[catalog]\non_demand = true\n")
        added_ms.append(ms - plain_ms)
        added_mebibytes.append(resident - plain_mebibytes)
    return {
        "linewatch ms for the slowest search": max(searches) - bare,
        "linewatch ms to list all": command_ms(postgres, "operators") - bare,
        "linewatch ms added to a start": statistics.median(added_ms),
        "linewatch MiB added to a start": statistics.median(added_mebibytes),
    }
