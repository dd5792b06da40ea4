"""What one poll of a large trip feed costs, beside the official Python bindings."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from google.protobuf.json_format import MessageToJson
from google.transit.gtfs_realtime_pb2 import FeedMessage

from .polling import Figures
from .services import Postgres, example

RUNS = 11
MIDNIGHT = 1_799_020_800
DATE = "20270104"
NOW = 8 * 3600
# Both between a trip's stops and between a route's trips.
STEP = 180
STOPS = 40
# The trips of a route, by how many stops each has passed at NOW. Those from 0 to 19 are in the feed.
TRIPS = range(-20, 40)
LIVE_TRIPS = range(20)
# A ride's trains are the next five, which are due within 15 minutes.
TRAINS = 5


@dataclass
class Ride:
    start: str
    end: str
    trips: list[str]


def trip_id(route: int, passed: int) -> str:
    return f"weekday-{route:04}-{1000 - passed}"


def stop_id(route: int, index: int) -> str:
    return str(100_000 + route * STOPS + index)


def due(passed: int, index: int) -> int:
    return NOW + 60 + (index - passed) * STEP


def clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"


def write_timetable(folder: Path, routes: int) -> Path:
    trips = [(route, passed) for route in range(routes) for passed in TRIPS]
    stops = (stop_id(route, index) for route in range(routes) for index in range(STOPS))
    tables = {
        "agency": ("agency_name,agency_timezone", ["Metro,UTC"]),
        "routes": ("route_id,route_type", (f"{route},3" for route in range(routes))),
        "stops": ("stop_id,stop_name", (f"{stop},Stop {stop}" for stop in stops)),
        "trips": ("route_id,trip_id", (f"{trip[0]},{trip_id(*trip)}" for trip in trips)),
        "stop_times": (
            "trip_id,stop_id,stop_sequence,departure_time",
            (
                f"{trip_id(route, passed)},{stop_id(route, i)},{i + 1},{clock(due(passed, i))}"
                for route, passed in trips
                for i in range(STOPS)
            ),
        ),
    }
    folder.mkdir()
    for name, (heading, rows) in tables.items():
        with (folder / f"{name}.txt").open("w") as file:
            file.write(heading)
            file.writelines(f"\n{row}" for row in rows)
    return folder


def make_feed(routes: int) -> Any:
    """Trips come in no order, and list each stop that is left with two times and two delays."""
    chance = random.Random(1)
    feed = FeedMessage(header={"gtfs_realtime_version": "2.0", "timestamp": MIDNIGHT + NOW})
    trips = [(route, passed) for route in range(routes) for passed in LIVE_TRIPS]
    chance.shuffle(trips)
    for number, (route, passed) in enumerate(trips):
        trip = {"trip_id": trip_id(route, passed), "route_id": str(route), "start_date": DATE}
        update = feed.entity.add(id=str(number), trip_update={"trip": trip}).trip_update
        delay = chance.randrange(200)
        for index in range(passed, STOPS):
            delay = max(0, delay + chance.randrange(-20, 21))
            event = {"delay": delay, "time": MIDNIGHT + due(passed, index) + delay}
            update.stop_time_update.add(
                stop_sequence=index + 1,
                stop_id=stop_id(route, index),
                arrival=event,
                departure=event,
            )
    return feed


def make_rides(routes: int, count: int) -> list[Ride]:
    chance = random.Random(2)
    rides = []
    for _ in range(count):
        route = chance.randrange(routes)
        start = chance.randrange(len(LIVE_TRIPS))
        end = chance.randrange(start + 1, STOPS)
        trips = [trip_id(route, start - ahead) for ahead in range(TRAINS)]
        rides.append(Ride(stop_id(route, start), stop_id(route, end), trips))
    return rides


def look_up(body: bytes, rides: list[Ride]) -> int:
    """Sums the rides' live times. It reads only the trips that they need, and no timetable."""
    updates = (entity.trip_update for entity in FeedMessage.FromString(body).entity)
    by_trip = {update.trip.trip_id: update for update in updates}
    stops_by_trip: dict[str, dict[str, Any]] = {}
    total = 0
    for ride in rides:
        for trip in ride.trips:
            if trip not in by_trip:
                continue
            if trip not in stops_by_trip:
                stops_by_trip[trip] = {it.stop_id: it for it in by_trip[trip].stop_time_update}
            stops = stops_by_trip[trip]
            total += stops[ride.start].departure.time + stops[ride.end].arrival.time
    return total


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(RUNS):
        before = time.process_time()
        work()
        times.append(time.process_time() - before)
    return statistics.median(times) * 1000


def run_ours(binary: str, gtfs: Path, body: bytes, rides: list[Ride]) -> dict[str, float]:
    (gtfs / "feed").write_bytes(body)
    (gtfs / "rides").write_text("".join(f"{ride.start} {ride.end}\n" for ride in rides))
    output = subprocess.check_output([binary, gtfs, gtfs / "feed", gtfs / "rides"])
    return dict(json.loads(output))


def compare(binary: str, folder: Path, routes: int, ride_counts: list[int]) -> Figures:
    gtfs = write_timetable(folder / f"gtfs-{routes}", routes)
    feed = make_feed(routes)
    body = feed.SerializeToString()
    size = f"{len(body) / 1e6:.0f} MB"
    print(f"  {len(feed.entity):,} trips in {len(body):,} bytes", flush=True)
    figures = {}
    for count in ride_counts:
        rides = make_rides(routes, count)
        ours = run_ours(binary, gtfs, body, rides)
        if ours["matched"] != len(feed.entity) or ours["sum"] != look_up(body, rides):
            raise RuntimeError("linewatch and the bindings found different times")
        figures[f"linewatch ms, {size}, decode"] = ours["decode"]
        figures[f"bindings ms, {size}, decode"] = milliseconds(lambda: FeedMessage.FromString(body))
        figures[f"linewatch ms, {size}, predict"] = ours["predict"]
        figures[f"linewatch ms, {size}, {count} rides"] = ours["poll"]
        figures[f"bindings ms, {size}, {count} rides"] = milliseconds(partial(look_up, body, rides))
    return figures


async def trips(postgres: Postgres) -> Figures:
    """Targets: 25 ms to decode and predict 5 MB, and with rides, a fifth of the bindings' time."""
    binary = example("trips")
    figures = compare(binary, postgres.folder, 250, [100, 1_000, 10_000])
    figures |= compare(binary, postgres.folder, 2_500, [10_000, 100_000])
    in_json = MessageToJson(make_feed(250), indent=None).encode()
    ours = run_ours(binary, postgres.folder / "gtfs-250", in_json, [])
    figures[f"linewatch ms, {len(in_json) / 1e6:.0f} MB JSON, predict"] = ours["predict"]
    return figures
