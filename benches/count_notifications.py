"""Counts the notifications that commuters get when recorded feeds are replayed.

With --baseline, it also counts for an older binary, and --show-lost prints each message that
only that one sends. docs/accuracy.md gives the figures.

Each rider has a `console` destination. The recordings are volunteers' scrapes: TfL in January 2026,
TTC in March 2026, Deutsche Bahn in October 2025 and SNCF in September 2025.
"""

import argparse
import csv
import json
import subprocess
import tempfile
import tomllib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

Table = dict[str, Any]

MORNING = "weekdays 07:30-09:30"
EVENING = "weekdays 16:30-18:30"
# The recordings keep a body only every 10 to 30 minutes, and linewatch ends an alert at the third
# poll that lacks it. So each body is served three times, a minute apart, as in a real run.
REPEATS = 3
EXAMPLES = Path(__file__).resolve().parents[1] / "config/examples"


@dataclass(frozen=True)
class Series:
    name: str
    archive: str
    operator: Table
    # Each rider is the keys of their way to work.
    riders: list[Table]
    has_timetable: bool = False
    # Turns a recorded body back into the operator's format.
    restore: Callable[[str], str] | None = None


@dataclass(frozen=True)
class Notification:
    rider: str
    at: str
    kind: str
    text: str


def tfl_statuses(body: str) -> str:
    lines: dict[str, Table] = {}
    for row in json.loads(body):
        empty = {"id": row["line_id"], "name": row["line_name"], "modeName": row["mode_name"], "lineStatuses": []}
        period = {"fromDate": row["valid_from_utc"], "toDate": row["valid_to_utc"]}
        status = {key: row[key] for key in ("statusSeverity", "statusSeverityDescription", "reason")}
        # The recording lacks the category. TfL marks the period of a live incident as "now".
        disruption = {"category": "RealTime" if row["isNow"] else "PlannedWork"}
        line = lines.setdefault(row["line_id"], empty)
        line["lineStatuses"].append({**status, "validityPeriods": [period], "disruption": disruption})
    return json.dumps(list(lines.values()))


def sncf_train_notices(body: str) -> str:
    """The recording keeps what a situation affects only where that is a train or a stop."""
    situations = json.loads(body)
    return json.dumps([each for each in situations if any(part.get("vehicle_journeys") for part in each["affects"])])


def rides(*ends: tuple[str, str]) -> list[Table]:
    return [{"from": start, "to": end} for start, end in ends]


def routes(*names: list[str]) -> list[Table]:
    return [{"routes": each} for each in names]


def all_series() -> list[Series]:
    deutsche_bahn = tomllib.loads((EXAMPLES / "deutsche-bahn.toml").read_text("utf-8"))["operators"][0]
    sncf_mapping = {
        "list": ".",
        "id": "situation_number",
        "header": ["summary", "description"],
        "description": "description",
        "routes": "affects.vehicle_journeys",
    }
    return [
        Series(
            "tfl",
            "tfl-status-flattened-2026-01.tar.xz",
            {"format": "tfl", "timezone": "Europe/London"},
            rides(
                ("940GZZLUFPK", "940GZZLUHBN"),
                ("940GZZLUEGW", "940GZZLUOVL"),
                ("940GZZLUQPS", "940GZZLUOXC"),
                ("940GZZLUWYP", "940GZZLUMGT"),
                ("940GZZLUDGE", "940GZZLUWPL"),
                ("910GACTNCTL", "910GHGHI"),
            )
            + routes(["central"], ["jubilee"]),
            has_timetable=True,
            restore=tfl_statuses,
        ),
        Series(
            "ttc",
            "ttc-rss-bridge-2026-03.tar.xz",
            {"format": "rss", "timezone": "America/Toronto"},
            rides(
                ("st-eglinton", "st-queen"),
                ("st-keele", "st-st-george"),
                ("st-wilson", "st-union"),
                ("st-main-street", "st-bloor-yonge"),
                ("st-kennedy", "st-mount-pleasant"),
                ("st-humber-college", "st-finch-west"),
            )
            + routes(["504"], ["501"]),
            has_timetable=True,
        ),
        Series(
            "deutsche-bahn",
            "deutsche-bahn-2025-10.tar.xz",
            deutsche_bahn,
            routes(["S 1"], ["S 2"], ["S 5"], ["RE 4"], ["RB 40"], ["ICE/IC"]),
        ),
        Series(
            "sncf",
            "sncf-siri-sx-derived.tar.zst",
            {"format": "json", "timezone": "Europe/Paris", "mapping": sncf_mapping},
            # The recording names only trains, so each rider follows two by their numbers.
            routes(["841902", "841925"], ["857624", "857627"], ["843814", "843921"], ["847931", "847933"]),
            restore=sncf_train_notices,
        ),
    ]


def toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {toml_value(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def toml_table(name: str, table: Table) -> str:
    return f"[[{name}]]\n" + "".join(f"{key} = {toml_value(value)}\n" for key, value in table.items())


def config(series: Series, timetables: Path, level: str | None) -> str:
    # `replay` reads the polls from files, and never fetches this URL.
    operator = {**series.operator, "id": "replayed", "url": "http://127.0.0.1:9/", "interval": "1m"}
    if series.has_timetable:
        operator["gtfs"] = str(timetables.resolve() / series.name / "gtfs")
    tables = [toml_table("operators", operator)]
    for number, way_out in enumerate(series.riders):
        rider = f"{series.name}-{number}"
        way_back = {"from": way_out["to"], "to": way_out["from"]} if "from" in way_out else way_out
        tables.append(toml_table("destinations", {"id": rider, "kind": "console"}))
        for way, window in ((way_out, MORNING), (way_back, EVENING)):
            subscription = {"destination": rider, "operator": "replayed", "when": [window], **way}
            tables.append(toml_table("subscriptions", subscription | ({"level": level} if level else {})))
    return "\n".join(tables)


def unpack(series: Series, archives: Path, folder: Path) -> Path:
    """Returns the folder to replay."""
    subprocess.run(["tar", "-xf", archives / series.archive, "-C", folder], check=True)
    index = next(folder.rglob("index.tsv"))
    with index.open(encoding="utf-8") as file:
        _heading, *rows = csv.reader(file, delimiter="\t")
    times = [datetime.fromisoformat(row[1]) for row in rows]
    lines = ["file\tutc_time"]
    for row, start, end in zip(rows, times, [*times[1:], times[-1] + timedelta(hours=1)], strict=True):
        body = index.with_name(row[0])
        if series.restore:
            body.write_text(series.restore(body.read_text("utf-8")), "utf-8")
        polls = (start + timedelta(minutes=minute) for minute in range(REPEATS))
        lines.extend(f"{body.name}\t{at.isoformat()}" for at in polls if at < end)
    index.write_text("\n".join(lines) + "\n", "utf-8")
    return index.parent


def replay(binary: Path, polls: Path, config_text: str) -> list[Notification]:
    """Notices that a feed is down are left out, since no level changes them."""
    config_file = polls / "linewatch.toml"
    config_file.write_text(config_text, "utf-8")
    command = [str(binary), "replay", str(polls), "--config", str(config_file), "--operator", "replayed", "--json"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if result.returncode:
        raise SystemExit(result.stderr)
    lines = (json.loads(line) for line in result.stdout.split("\n") if line)
    messages = (line for line in lines if line["type"] == "message")
    return [Notification(each["destination"], each["at"], each["kind"], each["text"]) for each in messages]


def summary(notifications: list[Notification]) -> str:
    kinds = Counter(each.kind for each in notifications)
    by_kind = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
    return f"{len(notifications):4}  ({by_kind})"


def print_lost(before: list[Notification], after: list[Notification]) -> None:
    """Prints the older binary's messages at times when the rider now gets none."""
    still_notified = {(each.rider, each.at) for each in after}
    for each in sorted(before, key=lambda each: (each.rider, each.at)):
        if (each.rider, each.at) not in still_notified:
            print(f"lost {each.rider} {each.at} {each.kind}: {' | '.join(each.text.splitlines())}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("archives", type=Path, help="the folder of recorded series")
    parser.add_argument("timetables", type=Path, help="a folder with tfl/gtfs and ttc/gtfs")
    parser.add_argument("--level", choices=["major", "normal", "everything"])
    parser.add_argument("--baseline", type=Path, help="an older binary, which is given no level")
    parser.add_argument("--show-lost", action="store_true")
    args = parser.parse_args()

    all_before: list[Notification] = []
    all_after: list[Notification] = []
    for series in all_series():
        with tempfile.TemporaryDirectory() as folder:
            polls = unpack(series, args.archives, Path(folder))
            after = replay(args.binary, polls, config(series, args.timetables, args.level))
            print(f"{series.name:14}{summary(after)}", flush=True)
            all_after += after
            if args.baseline:
                before = replay(args.baseline, polls, config(series, args.timetables, None))
                print(f"{'  baseline':14}{summary(before)}", flush=True)
                all_before += before
    print(f"{'all':14}{summary(all_after)}")
    if args.baseline:
        print(f"{'  baseline':14}{summary(all_before)}")
    if args.show_lost:
        print_lost(all_before, all_after)


if __name__ == "__main__":
    main()
