"""What working out reach costs."""

import json
import os
import statistics
import subprocess
from pathlib import Path

from .polling import Figures
from .services import BINARY, ROOT, Postgres

RUNS = 5
STATIONS = 60
# Each makes one rule work as hard as it can.
HOSTILE = {
    "stretches": "No trains between Stop 3 and Stop 50 due to Stop 9, ",
    "one list": "Stop 1, Stop 2, Stop 3 and ",
    "route ranges": "Routes 1 to 199, ",
    "near misses": "no no not not Stop Stop between between ",
}


def milliseconds(feed: Path, gtfs: Path) -> float:
    """The median of several new processes, so each builds its word lists and index of names."""
    command = [BINARY, "check", str(feed), "--gtfs", str(gtfs), "--json"]
    command += ["--log-level", "debug", "--log-format", "json"]
    times = []
    for _ in range(RUNS):
        log = subprocess.run(command, check=True, capture_output=True, text=True).stderr
        line = next(line for line in log.splitlines() if "worked out the reach" in line)
        times.append(float(json.loads(line)["microseconds"]) / 1000)
    return statistics.median(times)


def write_timetable(folder: Path) -> Path:
    """200 routes that all call at the same stations."""
    routes = range(200)
    stops = range(STATIONS)
    tables = {
        "routes": ["route_id,route_short_name,route_type", *(f"{r},{r},3" for r in routes)],
        "stops": ["stop_id,stop_name", *(f"{s},Stop {s}" for s in stops)],
        "trips": ["route_id,trip_id", *(f"{r},{r}" for r in routes)],
        "stop_times": [
            "trip_id,stop_id,stop_sequence",
            *(f"{r},{s},{s}" for r in routes for s in stops),
        ],
    }
    folder.mkdir()
    for name, rows in tables.items():
        (folder / f"{name}.txt").write_text("\n".join(rows))
    return folder


def write_feed(path: Path, sentence: str, characters: int) -> Path:
    """100 items with no selectors."""
    text = sentence * (characters // len(sentence))
    item = "<item><guid>{}</guid><title>Route 1: delays</title><description>{}</description></item>"
    items = "".join(item.format(number, text) for number in range(100))
    path.write_text(f'<rss version="2.0"><channel>{items}</channel></rss>')
    return path


async def reach(postgres: Postgres) -> Figures:
    """Target: 50 ms for the MTA's 302 alerts, and time in proportion to a hostile text."""
    figures = {}
    captures = Path(os.environ.get("LINEWATCH_SHARED", ROOT.parent / "shared")) / "feeds"
    if captures.is_dir():
        mta = (captures / "gtfs-rt/mta-subway.pb").read_bytes()
        for times in (1, 10):
            # Protobuf messages that follow each other are one message with all their entities.
            feed = postgres.folder / "feed.pb"
            feed.write_bytes(mta * times)
            took = milliseconds(feed, captures / "relevance/mta/gtfs")
            figures[f"linewatch ms, {times} x MTA"] = took
    else:
        print("  skipped: the MTA's alerts, which need LINEWATCH_SHARED")
    gtfs = write_timetable(postgres.folder / "gtfs")
    for name, sentence in HOSTILE.items():
        for characters in (800, 8000):
            feed = write_feed(postgres.folder / "feed.xml", sentence, characters)
            figures[f"linewatch ms, {name} {characters}"] = milliseconds(feed, gtfs) / 100
    return figures
