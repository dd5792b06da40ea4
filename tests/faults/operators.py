"""What operators publish: alerts, predictions of trains, and a timetable."""

import io
import json
import random
import time
import zipfile
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from checker import CLEARED
from log import Log

# With three, a destination could be owed a briefing.
MOST_ALERTS = 2
# The states of a ride, which are numbered as an alert's are. Once it runs on time again, it is CLEARED.
ON_TIME, LATE, CANCELLED = 0, 1, 2
TRAINS_APART = timedelta(minutes=15)


@dataclass(eq=False)
class Feed:
    id: str
    random: random.Random
    log: Log
    versions: dict[str, int] = field(default_factory=dict)

    def change(self) -> None:
        """Opens, revises or ends an alert. An ended alert never returns."""
        roll = self.random.random()
        if not self.versions or (roll < 0.35 and len(self.versions) < MOST_ALERTS):
            self.open()
        elif roll > 0.7:
            self.end()
        else:
            self.revise()

    def open(self) -> None:
        self.publish(made_up_word(self.random).title(), 1)

    def revise(self) -> None:
        alert = self.random.choice(list(self.versions))
        self.publish(alert, self.versions[alert] + 1)

    def end(self) -> None:
        self.publish(self.random.choice(list(self.versions)), CLEARED)

    def publish(self, alert: str, state: int) -> None:
        self.versions[alert] = state
        if state == CLEARED:
            del self.versions[alert]
        self.log.add("published", feed=self.id, alert=alert, state=state)

    def serve(self) -> bytes:
        self.log.add("served", feed=self.id, alerts=dict(self.versions))
        return feed_message([entity(*each) for each in self.versions.items()])


class Railway:
    """Each ride has a route of its own with four trains, and is named for its first stop. Riders take the second."""

    def __init__(self, id_: str, rides: int, source: random.Random, log: Log) -> None:
        self.id, self.log = id_, log
        self.states = {made_up_word(source).title(): ON_TIME for _ in range(rides)}
        # Rides whose train the feed leaves out, and those that its next answer alone calls on time.
        self.dropped: set[str] = set()
        self.flickering: set[str] = set()
        self.is_stale = False
        # It is about noon there, so no run crosses midnight.
        self.zone = f"Etc/GMT{time.gmtime().tm_hour - 12:+}"
        self.leaves = datetime.now(ZoneInfo(self.zone)) + timedelta(minutes=25)

    def publish(self, ride: str, state: int) -> None:
        self.states[ride] = state
        self.log.add("published", feed=ride, alert=ride, state=state)

    def serve(self) -> bytes:
        if self.is_stale:
            return feed_message([trip_update(ride, 1, ON_TIME) for ride in self.states], age=600)
        states = self.states | dict.fromkeys(self.flickering, CLEARED)
        listed = {ride: state for ride, state in states.items() if ride not in self.dropped}
        self.flickering.clear()
        self.log.add("predicted", rides=listed)
        own = [trip_update(ride, 1, state) for ride, state in listed.items()]
        return feed_message(own + [trip_update(ride, train, ON_TIME) for ride in states for train in (0, 2, 3)])

    def timetable(self) -> bytes:
        tables = {
            "agency": ["agency_name,agency_timezone", f"Rail,{self.zone}"],
            "routes": ["route_id,route_short_name,route_type"],
            "stops": ["stop_id,stop_name"],
            "trips": ["route_id,trip_id"],
            "stop_times": ["trip_id,stop_id,stop_sequence,arrival_time,departure_time"],
        }
        for number, ride in enumerate(self.states, 1):
            tables["routes"].append(f"r{number},{number},2")
            tables["stops"] += [f"{ride},{ride}", f"end{number},Terminus {number}"]
            for train in range(4):
                leaves = self.leaves + (train - 1) * TRAINS_APART
                tables["trips"].append(f"r{number},{ride}-{train}")
                for call, (stop, at) in enumerate([(ride, leaves), (f"end{number}", leaves + timedelta(minutes=20))]):
                    tables["stop_times"].append(f"{ride}-{train},{stop},{call},{at:%H:%M}:00,{at:%H:%M}:00")
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as files:
            for name, rows in tables.items():
                files.writestr(f"{name}.txt", "\n".join(rows))
        return archive.getvalue()


def feed_message(entities: list[dict[str, Any]], age: int = 0) -> bytes:
    header = {"gtfs_realtime_version": "2.0", "timestamp": int(time.time()) - age}
    return json.dumps({"header": header, "entity": entities}).encode()


def trip_update(ride: str, train: int, state: int) -> dict[str, Any]:
    trip = {"trip_id": f"{ride}-{train}"}
    if state == CANCELLED:
        update: dict[str, Any] = {"trip": trip | {"schedule_relationship": "CANCELED"}}
    else:
        departure = {"delay": 720 if state == LATE else 0}
        update = {"trip": trip, "stop_time_update": [{"stop_id": ride, "departure": departure}]}
    return {"id": trip["trip_id"], "trip_update": update}


def made_up_word(source: random.Random) -> str:
    return "".join(source.choice("bdfgklmnprstvz") + source.choice("aeiou") for _ in range(5))


def entity(alert: str, version: int) -> dict[str, Any]:
    """Has a route and words of its own, so that no two alerts are taken for one incident."""
    source = random.Random(alert)
    route, *words = (made_up_word(source) for _ in range(7))
    header = {"translation": [{"text": f"{alert} phase {version} {' '.join(words)}", "language": "en"}]}
    return {"id": alert, "alert": {"effect": "DETOUR", "informed_entity": [{"route_id": route}], "header_text": header}}
