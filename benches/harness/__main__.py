"""Runs benchmark scenarios on loopback, and prints how linewatch compares with the alternatives."""

import argparse
import json
import resource
import tempfile
from pathlib import Path

import uvloop

from . import catalog, crowd, delivery, on_demand, plot, polling, reach, ride, slack, timetable, trips
from .services import ROOT, Postgres

USUAL = [
    polling.polls,
    delivery.latency,
    delivery.fan_out,
    crowd.rush_hour,
    crowd.start_up,
    slack.slack_news,
    polling.large_feeds,
    polling.long_history,
    polling.operators_1k,
    polling.operators_10k,
    polling.idle,
    polling.cadence,
    timetable.timetable,
    reach.reach,
    trips.trips,
    ride.ride,
    on_demand.on_demand,
    catalog.catalog,
]
SCENARIOS = {scenario.__name__: scenario for scenario in [*USUAL, polling.churn]}
RESULTS = ROOT / "target/bench"


def report(figures: polling.Figures) -> None:
    for key, value in figures.items():
        name, _, measure = key.partition(" ")
        line = f"  {key:36}{value:12,.3f}"
        ours = figures.get(f"linewatch {measure}")
        is_comparable = name != "linewatch" and "%" not in key
        if ours and is_comparable:
            line += f"   linewatch is {ours / value:.2f} of it"
        print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)} (default: all but churn)"
    )
    names = parser.parse_args().scenarios or [scenario.__name__ for scenario in USUAL]
    if unknown := set(names) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(unknown)}")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))
    RESULTS.mkdir(parents=True, exist_ok=True)

    for name in names:
        print(f"{name}: {SCENARIOS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="linewatch-bench-") as folder:
            postgres = Postgres(Path(folder))
            try:
                figures = uvloop.run(SCENARIOS[name](postgres))
            finally:
                postgres.stop()
        report(figures)
        (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=1))
    if {"polls", "latency", "fan_out"} <= set(names):
        plot.draw(RESULTS)
        print(f"The figures and a plot are in {RESULTS}.")


main()
