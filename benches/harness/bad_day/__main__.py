"""Puts linewatch through a bad day on loopback, and prints what it did beside what is wanted."""

import argparse
import math
import sys

from ..scenarios import run_chosen
from . import delivery, fetching, process
from .measure import Measure

ROWS = [
    delivery.gravest_first,
    delivery.hanging_webhooks,
    delivery.large_alert,
    delivery.slack_fan_out,
    fetching.dripping_feeds,
    fetching.trickling_timetables,
    fetching.stalled_feeds,
    process.unfinished_requests,
    process.full_disk,
    process.unread_log,
]


def report(measure: Measure) -> None:
    value = "never" if math.isinf(measure.value) else f"{round(measure.value, 1):g}"
    verdict = "met" if measure.is_met() else "MISSED"
    print(f"  {measure.name:58}{value:>7}   at most {measure.most:<5g}{verdict}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="benches/run bad-day",
        description=__doc__,
        epilog="LINEWATCH_BINARY names the binary. It exits 1 if a figure is missed.",
    )
    missed = []
    for name, measures in run_chosen(parser, ROWS):
        for measure in measures:
            report(measure)
        if not all(measure.is_met() for measure in measures):
            missed.append(name)
    print(f"missed: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


sys.exit(main())
