"""Runs benchmark scenarios on loopback, and prints how linewatch compares with the alternatives."""

import argparse
import json

from . import (
    catalog,
    crowd,
    delivery,
    in_core,
    on_demand,
    plot,
    polling,
    reach,
    ride,
    slack,
    timetable,
    trips,
)
from .scenarios import run_chosen
from .services import ROOT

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
    in_core.journeys,
    trips.trips,
    in_core.watched_rides,
    ride.ride,
    on_demand.on_demand,
    on_demand.on_demand_5k,
    catalog.catalog,
]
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
    RESULTS.mkdir(parents=True, exist_ok=True)
    done = set()
    for name, figures in run_chosen(
        argparse.ArgumentParser(description=__doc__), USUAL, [polling.churn]
    ):
        report(figures)
        (RESULTS / f"{name}.json").write_text(json.dumps(figures, indent=1))
        done.add(name)
    if {"polls", "latency", "fan_out"} <= done:
        plot.draw(RESULTS)
        print(f"The figures and a plot are in {RESULTS}.")


main()
