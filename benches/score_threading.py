"""Scores how well linewatch threads alerts when the operator's ids are hidden.

Each set is a TSV file with the columns utc_time, incident_id, routes, header and description.
A row is one text that an operator published. Its incident_id is the operator's own id, which
is the right answer. Routes are joined by `|`. docs/accuracy.md gives the method and the figures.

An update is a text with an earlier one of the same id still listed. Each half of TTC has only
about 120, so its F1 is good to a few hundredths. Some links that count as wrong join twins or
repeats that the operator numbered apart.

The sets were made from these GitHub repositories. None has a licence file, so they are not here.

mbta           nhfruchter/mbta-alert-viz: all-alerts-clean.csv, MBTA's own export, by `Alert ID`
ttc            LiventNick/TTC-Alerts-RSS: the history of ttc_feed.xml, saved about hourly from
               February to April 2026, by `guid`
deutsche-bahn  cpwnd/ca-fires-history: the history of disruptions.json from October to December
               2025, by `disruptionId`
cta            cailinpitt/chicago-transit-alerts: public/data/alerts.json, a bot's choice of
               significant alerts from April to June 2026, by `AlertId`
"""

import argparse
import csv
import json
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

TIME_IN_FEED = timedelta(hours=3)

# `replay` reads the polls from files, and never fetches this URL.
CONFIG = """
[[operators]]
id = "scored"
url = "http://127.0.0.1:9/"
format = "gtfs-rt"
"""


@dataclass(frozen=True)
class Alert:
    id: str
    published: datetime
    true_incident: str
    routes: list[str]
    header: str
    description: str

    def is_listed_at(self, time: datetime) -> bool:
        return self.published <= time < self.published + TIME_IN_FEED


@dataclass(frozen=True)
class Outcome:
    """What linewatch did with one alert."""

    # It joined an incident that already had an alert.
    is_linked: bool
    # That incident's latest alert has the same id at the operator.
    is_right: bool
    # An earlier alert with the same id at the operator was still listed.
    is_update: bool


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return statistics.harmonic_mean([self.precision, self.recall])


def read_alerts(path: Path) -> list[Alert]:
    """In order of publication, each with a new id."""
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows.sort(key=lambda row: row["utc_time"])
    return [
        Alert(
            id=f"r{number}",
            published=datetime.fromisoformat(row["utc_time"]),
            true_incident=row["incident_id"],
            routes=[route for route in row["routes"].split("|") if route],
            header=row["header"],
            description=row["description"] or "",
        )
        for number, row in enumerate(rows)
    ]


def feed_at(time: datetime, alerts: list[Alert]) -> str:
    """The GTFS-Realtime feed, as JSON, that a poll at this time would get."""
    entities = [
        {
            "id": alert.id,
            "alert": {
                "informed_entity": [{"route_id": route} for route in alert.routes],
                "header_text": {"translation": [{"text": alert.header}]},
                "description_text": {"translation": [{"text": alert.description}]},
            },
        }
        for alert in alerts
        if alert.is_listed_at(time)
    ]
    header = {"gtfs_realtime_version": "2.0", "timestamp": int(time.timestamp())}
    return json.dumps({"header": header, "entity": entities})


def write_polls(folder: Path, alerts: list[Alert]) -> None:
    """Writes what `linewatch record` would, with a poll whenever an alert comes or goes."""
    arrivals = {alert.published for alert in alerts}
    departures = {time + TIME_IN_FEED for time in arrivals}
    with (folder / "index.tsv").open("w") as index:
        index.write("file\tutc_time\n")
        for number, time in enumerate(sorted(arrivals | departures)):
            name = f"{number}.json"
            (folder / name).write_text(feed_at(time, alerts))
            index.write(f"{name}\t{time.isoformat()}\n")


def replay(binary: Path, alerts: list[Alert]) -> dict[str, str]:
    """The incident that linewatch gives each alert, by the alert's id."""
    with tempfile.TemporaryDirectory() as folder:
        write_polls(Path(folder), alerts)
        config = Path(folder, "linewatch.toml")
        config.write_text(CONFIG)
        options = ["--config", str(config), "--operator", "scored", "--json"]
        output = subprocess.check_output([str(binary.resolve()), "replay", folder, *options])
    records = [json.loads(line) for line in output.splitlines()]
    return {record["alert"]: record["incident"] for record in records if record["type"] == "alert"}


def judge(alerts: list[Alert], incidents: dict[str, str]) -> list[Outcome]:
    latest_by_incident: dict[str, Alert] = {}
    latest_by_true_incident: dict[str, Alert] = {}
    outcomes = []
    for alert in alerts:
        incident = incidents[alert.id]
        joined = latest_by_incident.get(incident)
        previous = latest_by_true_incident.get(alert.true_incident)
        outcomes.append(
            Outcome(
                is_linked=joined is not None,
                is_right=joined is not None and joined.true_incident == alert.true_incident,
                is_update=previous is not None and previous.is_listed_at(alert.published),
            )
        )
        latest_by_incident[incident] = alert
        latest_by_true_incident[alert.true_incident] = alert
    return outcomes


def share_right(outcomes: list[Outcome]) -> float:
    return sum(outcome.is_right for outcome in outcomes) / max(len(outcomes), 1)


def score(outcomes: list[Outcome]) -> Score:
    links = [outcome for outcome in outcomes if outcome.is_linked]
    updates = [outcome for outcome in outcomes if outcome.is_update]
    return Score(precision=share_right(links), recall=share_right(updates))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="the linewatch program")
    parser.add_argument("sets", type=Path, nargs="+", help="the TSV files")
    arguments = parser.parse_args()

    f1_scores = []
    second_half_scores = []
    for path in arguments.sets:
        alerts = read_alerts(path)
        outcomes = judge(alerts, replay(arguments.binary, alerts))
        middle = len(outcomes) // 2
        whole = score(outcomes)
        first_half = score(outcomes[:middle])
        second_half = score(outcomes[middle:])
        print(
            f"{path.stem:15} precision {whole.precision:.3f}  recall {whole.recall:.3f}"
            f"  first half {first_half.f1:.3f}  second half {second_half.f1:.3f}"
            f"  F1 {whole.f1:.3f}"
        )
        f1_scores.append(whole.f1)
        second_half_scores.append(second_half.f1)
    print(f"second-halves mean F1 {statistics.mean(second_half_scores):.3f}")
    print(f"mean F1 {statistics.mean(f1_scores):.3f}")


if __name__ == "__main__":
    main()
