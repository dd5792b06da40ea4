"""Starts PostgreSQL and the programs under test, and reads what they cost."""

import asyncio
import contextlib
import itertools
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("LINEWATCH_BINARY", str(ROOT / "target/dist/linewatch"))
BASELINE = [sys.executable, str(ROOT / "benches/baseline/baseline.py"), "run"]
COMMANDS = {
    "linewatch": [BINARY, "run"],
    "baseline": BASELINE,
    "lockstep": [*BASELINE, "--lockstep"],
}
NUMBERS = itertools.count()


def example(name: str) -> str:
    """One of the harness's own Rust programs, which `benches/run` builds beside the binary."""
    return str(Path(BINARY).parent / "examples" / name)


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def cpu_seconds(pid: int) -> float:
    """From the kernel's clock for the process, which is far finer than the ticks in /proc."""
    # Linux's id for that clock, as clock_getcpuclockid(3) computes it.
    clock = ~pid << 3 | 2
    try:
        return time.clock_gettime(clock)
    except OSError:
        return 0


def mebibytes(pid: int, measure: str = "VmHWM") -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    kibibytes = status.split(f"{measure}:")[1].split()[0]
    return int(kibibytes) / 1024


async def until(condition: Callable[[], object], patience: float = 180) -> None:
    async with asyncio.timeout(patience):
        while not condition():
            await asyncio.sleep(0.02)


class Postgres:
    """With its default settings, so fsync is on."""

    def __init__(self, folder: Path) -> None:
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.bin = Path(found).resolve().parent
        self.folder = folder
        self.port = free_port()
        user = "postgres" if os.getuid() == 0 else None
        if user:
            shutil.chown(folder, user)
        data = str(folder / "data")
        initdb = [str(self.bin / "initdb"), "-D", data, "-U", "bench", "-A", "trust"]
        initdb += ["-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(initdb, user=user, cwd=folder, check=True, capture_output=True)
        server = [str(self.bin / "postgres"), "-D", data]
        server += ["-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        log = folder / "postgres.log"
        self.process = subprocess.Popen(server, user=user, cwd=folder, stderr=log.open("w"))
        while "ready to accept" not in log.read_text() and self.process.poll() is None:
            time.sleep(0.1)

    def url(self, database: str) -> str:
        return f"postgres://bench@127.0.0.1:{self.port}/{database}"

    def sql(self, database: str, statement: str) -> str:
        command = [str(self.bin / "psql"), self.url(database), "-qAtc", statement]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def cpu(self) -> float:
        pid = self.process.pid
        backends = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        of_running = sum(cpu_seconds(int(each)) for each in [str(pid), *backends])
        # These two fields are the user and system time of the backends that have ended.
        ticks = Path(f"/proc/{pid}/stat").read_text().split()[15:17]
        of_ended = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        return of_running + of_ended

    def stop(self) -> None:
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()


@dataclass
class Service:
    process: "subprocess.Popen[bytes]"
    postgres: Postgres
    database: str
    port: int
    config: Path
    log: Path

    @property
    def pid(self) -> int:
        return self.process.pid

    def cpu(self) -> float:
        return cpu_seconds(self.pid) + self.postgres.cpu()

    def sql(self, statement: str) -> str:
        return self.postgres.sql(self.database, statement)

    def restart(self) -> None:
        """Stops it as a supervisor would, and starts it with the file as it is now."""
        self.process.terminate()
        self.process.wait()
        self.process = start(self.process.args, self.log)

    async def settled(self) -> None:
        """Waits until linewatch has looked at every destination that is due."""
        busy = """SELECT count(*) = 0 OR bool_or(due_at <= now() OR replica IS NOT NULL)
                      OR EXISTS (SELECT FROM operators WHERE unannounced <> '{}')
                  FROM destinations"""
        while await asyncio.to_thread(self.sql, busy) == "t":
            await asyncio.sleep(0.25)


def start(command: Any, log: Path) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log.open("w"))


@contextlib.contextmanager
def running(command: list[str], log: Path) -> Iterator["subprocess.Popen[bytes]"]:
    process = start(command, log)
    try:
        yield process
    except BaseException:
        if log.is_file():
            print(log.read_text()[-3000:], file=sys.stderr)
        raise
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def service(
    name: str,
    postgres: Postgres,
    tables: str,
    database_keys: str = "",
    server_keys: str = "",
    log: Path | None = None,
) -> Iterator[Service]:
    """Both programs read the same file, and each gets a database of its own."""
    database = f"bench{next(NUMBERS)}"
    port = free_port()
    postgres.sql("postgres", f"CREATE DATABASE {database}")
    config = postgres.folder / f"{database}.toml"
    server_table = f'[server]\nlisten = "127.0.0.1:{port}"\n{server_keys}\n'
    database_table = f'[database]\nurl = "{postgres.url(database)}"\n{database_keys}\n'
    config.write_text(server_table + database_table + tables)
    command = [*COMMANDS[name], "--config", str(config)]
    log = log or config.with_suffix(".log")
    with running(command, log) as process:
        started = Service(process, postgres, database, port, config, log)
        try:
            yield started
        finally:
            # It is another process after a restart.
            started.process.kill()
    postgres.sql("postgres", f"DROP DATABASE {database} WITH (FORCE)")


def operator(name: str, url: str, interval: str = "1s") -> str:
    return f'[[operators]]\nid = "{name}"\nurl = "{url}"\ninterval = "{interval}"\n'


def subscriber(
    name: str, url: str, operator_id: str, route: str, kind: str = "webhook", keys: str = ""
) -> str:
    destination = f'[[destinations]]\nid = "{name}"\nkind = "{kind}"\nurl = "{url}"\n'
    subscription = f'[[subscriptions]]\ndestination = "{name}"\noperator = "{operator_id}"\n'
    return f'{destination}{subscription}routes = ["{route}"]\n{keys}\n'
