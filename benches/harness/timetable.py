"""What a large timetable costs."""

import asyncio
import shutil
import subprocess
import time

from .feeds import entity, feed
from .polling import Figures
from .server import Server
from .services import ROOT, Postgres, cpu_seconds, mebibytes, operator, service

# The allocator gives freed memory back after a delay.
SETTLE_SECONDS = 15


async def timetable(postgres: Postgres) -> Figures:
    """A zip of 5 million stop times in no order. Targets: 8 s, 200 MiB at the peak, 40 MiB held."""
    folder = postgres.folder / "gtfs"
    subprocess.run([str(ROOT / "benches/large-gtfs.sh"), str(folder)], check=True)
    archive = shutil.make_archive(str(folder), "zip", folder)
    server = await Server().start()
    server.feed = lambda _: feed([entity("1", "route-1")])
    plain = operator("big", server.url("0"))
    with service("linewatch", postgres, plain) as running:
        await asyncio.sleep(SETTLE_SECONDS)
        without = mebibytes(running.pid, "VmRSS")

    started = time.time()
    with service("linewatch", postgres, f'{plain}gtfs = "{archive}"\n') as running:
        log = postgres.folder / f"{running.database}.log"
        async with asyncio.timeout(180):
            while "loaded the timetable" not in log.read_text():
                await asyncio.sleep(0.05)
        figures = {
            "linewatch s until stored": time.time() - started,
            "linewatch CPU s": cpu_seconds(running.pid),
            "linewatch peak MiB": mebibytes(running.pid),
        }
        await asyncio.sleep(SETTLE_SECONDS)
        figures["linewatch MiB held"] = mebibytes(running.pid, "VmRSS") - without
        stored = """SELECT (octet_length(network) + octet_length(schedule)) / 1048576.0
                    FROM networks, schedules"""
        figures["PostgreSQL MiB stored"] = float(running.sql(stored))
        return figures
