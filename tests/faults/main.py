"""Runs replicas through faults, an upgrade and a restore, and checks what they delivered."""

import argparse
import asyncio
import json
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import checker
from cluster import Cluster
from log import GaveUp, Log
from mid_incident import restore, rolling_upgrade, upgrade
from storm import storm

TARGET = Path(__file__).parents[2] / "target"
FULL = {"feeds": 50, "destinations": 500, "faults": 220, "seconds": 270}
SHORT = {"feeds": 15, "destinations": 100, "faults": 44, "seconds": 45}
SCENARIOS = {"storm": storm, "upgrade": upgrade, "rolling-upgrade": rolling_upgrade, "restore": restore}
# Where scripts/build-released puts it.
BUILT_RELEASE = TARGET / "released/linewatch-0.1.0"


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/faults/run", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"of {', '.join(SCENARIOS)} (default: all)")
    parser.add_argument("--binary", type=Path, default=TARGET / "debug/linewatch")
    parser.add_argument(
        "--released",
        type=Path,
        default=os.environ.get("LINEWATCH_RELEASED_BINARY") or (BUILT_RELEASE if BUILT_RELEASE.is_file() else None),
        help="the binary to upgrade from (default: LINEWATCH_RELEASED_BINARY, else the one that `make faults` built)",
    )
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--short", action="store_true", help="a storm of about a minute")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a run that passes too")
    for name in FULL:
        parser.add_argument(f"--{name}", type=int, help=f"default {FULL[name]}, or {SHORT[name]} with --short")
    parser.set_defaults(**(SHORT if parser.parse_args().short else FULL))
    options = parser.parse_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(unknown)}")
    if not options.binary.is_file():
        parser.error(f"{options.binary} does not exist: run `cargo build`, or give --binary")
    if options.released and not options.released.is_file():
        parser.error(f"the released binary {options.released} does not exist")
    if min(getattr(options, name) for name in FULL) < 1:
        parser.error("sizes must be 1 or more")
    return options


async def run_scenario(name: str, options: argparse.Namespace, folder: Path) -> bool:
    if "upgrade" in name and not options.released:
        print(f"\n{name}: skipped, with no released binary. Run `make faults`, or set LINEWATCH_RELEASED_BINARY")
        return True
    folder.mkdir()
    folder.chmod(0o711)
    log = Log()
    try:
        cluster = await asyncio.to_thread(Cluster, folder, log, options.seed)
        async with cluster.running():
            await SCENARIOS[name](cluster, options)
    except* GaveUp as group:
        for error in group.exceptions:
            log.add("complaint", text=str(error))
    finally:
        shutil.rmtree(folder / "postgres", ignore_errors=True)
        (folder / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in log.events))
    print(f"\n{name}:")
    has_passed = checker.report(log.events)
    print(f"{name} {'passed' if has_passed else 'FAILED'} in {log.now():.0f} s", flush=True)
    return has_passed


async def run(options: argparse.Namespace, folder: Path) -> bool:
    this = asyncio.current_task()
    assert this
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, this.cancel)
    names = [name for name in SCENARIOS if name in (options.scenarios or SCENARIOS)]
    # The storm has the machine to itself. The others mostly wait, so they share it.
    has_passed = "storm" not in names or await run_scenario("storm", options, folder / "storm")
    async with asyncio.TaskGroup() as tasks:
        others = [tasks.create_task(run_scenario(name, options, folder / name)) for name in names if name != "storm"]
    return has_passed and all(task.result() for task in others)


def main() -> int:
    options = arguments()
    folder = Path(tempfile.mkdtemp(prefix="linewatch-faults-"))
    # PostgreSQL's account has to reach its own folder inside.
    folder.chmod(0o711)
    # A build during the run must not change what is being tested.
    options.binary = Path(shutil.copy(options.binary, folder / "linewatch"))
    options.released = options.released and options.released.resolve()
    print(f"seed {options.seed}:", ", ".join(f"{getattr(options, name)} {name}" for name in FULL), flush=True)
    has_passed = False
    try:
        has_passed = asyncio.run(run(options, folder))
    finally:
        options.binary.unlink()
        if has_passed and not options.keep:
            shutil.rmtree(folder)
        else:
            print(f"the logs are in {folder}")
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
