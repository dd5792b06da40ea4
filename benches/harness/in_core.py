"""The benchmarks of `core/benches`, which need no service and print their own figures."""

import subprocess

from .polling import Figures
from .services import ROOT, Postgres


def run(name: str) -> Figures:
    command = ["cargo", "bench", "--quiet", "--locked", "--profile", "dist", "--bench", name]
    command += ["--package", "linewatch-core", "--features", "fixtures"]
    subprocess.run(command, check=True, cwd=ROOT)
    return {}


async def journeys(_: Postgres) -> Figures:
    """Finding where to change, and a way round, among 14,000 stops and ten times as many."""
    return run("journeys")


async def watched_rides(_: Postgres) -> Figures:
    """Judging 10,000 and 100,000 rides after a poll of the trip feed. Target: 50 ms for 10,000."""
    return run("rides")
