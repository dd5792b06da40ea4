"""Runs the scenarios that the command line names, each with a PostgreSQL of its own."""

import argparse
import resource
import tempfile
from collections.abc import Callable, Coroutine, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import uvloop

from .services import Postgres

Result = TypeVar("Result")
Scenario = Callable[[Postgres], Coroutine[Any, Any, Result]]


def run_chosen(
    parser: argparse.ArgumentParser,
    usual: Sequence[Scenario[Result]],
    others: Sequence[Scenario[Result]] = (),
) -> Iterator[tuple[str, Result]]:
    """With no names given, runs the usual ones. Gives each one's name and result as it ends."""
    known = {scenario.__name__: scenario for scenario in [*usual, *others]}
    left_out = "".join(f", but not {scenario.__name__}" for scenario in others)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(known)} (default: all{left_out})")
    names = parser.parse_args().names or [scenario.__name__ for scenario in usual]
    if unknown := set(names) - set(known):
        parser.error(f"there is no scenario {', '.join(unknown)}")
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65_536), most_files))

    for name in names:
        print(f"{name}: {known[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="linewatch-bench-") as folder:
            postgres = Postgres(Path(folder))
            try:
                result = uvloop.run(known[name](postgres))
            finally:
                postgres.stop()
        yield name, result
