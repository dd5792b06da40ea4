"""Runs three replicas under seeded faults, and checks what they delivered."""

import argparse
import asyncio
import contextlib
import json
import random
import shutil
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

import checker
from database import Postgres, Proxy
from faults import Faults, deal
from log import Log
from replica import LEASE, Replica
from stand_ins import Feed, StandIns

FULL = {"feeds": 50, "destinations": 500, "faults": 220, "seconds": 270}
SHORT = {"feeds": 15, "destinations": 100, "faults": 44, "seconds": 45}
MEAN_SECONDS_BETWEEN_CHANGES = 10
# The longest back-off is five minutes.
SECONDS_TO_CATCH_UP = 360


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/faults/run", description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path(__file__).parents[2] / "target/debug/linewatch")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="a run of about a minute")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a run that passes too")
    for name in FULL:
        parser.add_argument(f"--{name}", type=int, help=f"default {FULL[name]}, or {SHORT[name]} with --short")
    parser.set_defaults(**(SHORT if parser.parse_args().short else FULL))
    options = parser.parse_args()
    if not options.binary.is_file():
        parser.error(f"{options.binary} does not exist: run `cargo build`, or give --binary")
    if min(getattr(options, name) for name in FULL) < 1:
        parser.error("sizes must be 1 or more")
    return options


def configuration(origin: str, feeds: list[Feed], destinations: list[str], source: random.Random, log: Log) -> str:
    tables = [
        f'[server]\nlisten = "127.0.0.1:0"\n[cluster]\nlease = "{LEASE}s"',
        f'[slack]\nbot_token = "xoxb-faults"\napi_url = "{origin}/slack"',
    ]
    for feed in feeds:
        tables.append(
            f'[[operators]]\nid = "{feed.id}"\nurl = "{origin}/feed/{feed.id}"\ninterval = "1s"\ntimeout = "3s"'
        )
    for index, name in enumerate(destinations):
        # A workspace is allowed 40 edits a minute, which ten channels use up.
        kind = "slack" if index % 50 == 0 and index < 500 else "slack-webhook" if index % 10 == 1 else "webhook"
        address = f'channel = "{name}"' if kind == "slack" else f'url = "{origin}/hook/{name}"'
        tables.append(f'[[destinations]]\nid = "{name}"\nkind = "{kind}"\n{address}')
        followed = [
            feed.id for feed in source.sample(feeds, min(len(feeds), 2 if index % 4 == 3 and kind == "webhook" else 1))
        ]
        tables += [f'[[subscriptions]]\ndestination = "{name}"\noperator = "{feed}"' for feed in followed]
        log.add("destination", id=name, kind=kind, feeds=followed)
    return "\n".join(tables)


async def keep_changing(feed: Feed, seconds: float, log: Log) -> None:
    while seconds > 0:
        alert, state = feed.change()
        log.add("published", feed=feed.id, alert=alert, state=state)
        pause = min(seconds, feed.random.expovariate(1 / MEAN_SECONDS_BETWEEN_CHANGES))
        await asyncio.sleep(pause)
        seconds -= pause


async def catch_up(log: Log) -> None:
    """Waits until nothing is owed and nothing more is being sent, however slow the machine is."""
    calm_since = log.now()
    while log.now() < calm_since + SECONDS_TO_CATCH_UP:
        seen = len(log.events)
        await asyncio.sleep(2 * LEASE)
        if all(event["type"] != "request" for event in log.events[seen:]):
            found = await asyncio.to_thread(lambda events: checker.Run(events).violations(), list(log.events))
            if not any(each.rule in ("final-state", "retry-missing") for each in found):
                break
    last = max((event["at"] for event in log.events if event["type"] == "request"), default=calm_since)
    print(f"last message: {max(0, last - calm_since):.0f} s after the last fault")


async def run(options: argparse.Namespace, folder: Path, log: Log) -> list[str]:
    """Returns what the replicas did wrong as processes."""
    this = asyncio.current_task()
    assert this
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this.cancel)
    source = random.Random(options.seed)
    feeds = [Feed(f"feed-{index}", random.Random(source.random())) for index in range(options.feeds)]
    destinations = [f"C{index:08}" for index in range(options.destinations)]
    stand_ins = StandIns(log, feeds, options.seed)
    await stand_ins.start()
    (folder / "linewatch.toml").write_text(configuration(stand_ins.origin, feeds, destinations, source, log))
    # A build during the run must not change what is being tested.
    binary = Path(shutil.copy(options.binary, folder / "linewatch"))

    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.callback(binary.unlink)
        postgres = Postgres(folder / "postgres")
        cleanup.push_async_callback(postgres.crash)
        await postgres.start()
        replicas = [Replica(place, binary, folder, Proxy(postgres), stand_ins.origin, log) for place in "abc"]
        for replica in replicas:
            cleanup.push_async_callback(replica.discard)
            await replica.proxy.start()
            await replica.start()

        faults = Faults(log, postgres, replicas, stand_ins, destinations)
        async with asyncio.TaskGroup() as tasks:
            for feed in feeds:
                tasks.create_task(keep_changing(feed, options.seconds, log))
            for kind in deal(options.faults, source):
                await asyncio.sleep(source.uniform(0, 2 * options.seconds / options.faults))
                tasks.create_task(faults.inject(kind, random.Random(source.random())))
        await catch_up(log)
        for replica in replicas:
            await replica.stop(signal.SIGTERM)
        return [complaint for replica in replicas for complaint in replica.complaints]


def main() -> int:
    options, log = arguments(), Log()
    folder = Path(tempfile.mkdtemp(prefix="linewatch-faults-"))
    # PostgreSQL's account has to reach its own folder inside.
    folder.chmod(0o711)
    print(f"seed {options.seed}:", ", ".join(f"{getattr(options, name)} {name}" for name in FULL), flush=True)
    has_passed = False
    try:
        complaints = asyncio.run(run(options, folder, log))
        print("faults:", dict(sorted(Counter(e["kind"] for e in log.events if e["type"] == "fault").items())))
        print("feed changes:", sum(event["type"] == "published" for event in log.events))
        for complaint in complaints:
            print("VIOLATION process:", complaint)
        has_passed = checker.report(log.events) and not complaints
        print(f"{'passed' if has_passed else 'FAILED'} in {log.now():.0f} s")
    finally:
        if has_passed and not options.keep:
            shutil.rmtree(folder)
        else:
            shutil.rmtree(folder / "postgres", ignore_errors=True)
            (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in log.events))
            print(f"the logs are in {folder}")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
