"""One place in the cluster, and the processes that fill it in turn."""

import asyncio
import contextlib
import re
import signal
from pathlib import Path

from database import Proxy
from log import GaveUp, Log

LEASE = 3
# Only a run that has already failed waits this long.
PATIENCE = 120


class Replica:
    def __init__(
        self, place: str, binary: Path, database: str, folder: Path, proxy: Proxy, origin: str, log: Log
    ) -> None:
        self.place, self.binary, self.database, self.folder = place, binary, database, folder
        self.proxy, self.origin, self.log = proxy, origin, log
        self.port = 0
        self.starts = 0
        self.process: asyncio.subprocess.Process | None = None
        self.readers: list[asyncio.Task[None]] = []
        # Held by a fault, so that two do not undo each other.
        self.lock = asyncio.Lock()

    @property
    def name(self) -> str:
        return f"{self.place}{self.starts}"

    @property
    def is_running(self) -> bool:
        return self.process is not None and self.process.returncode is None

    async def start(self) -> None:
        self.starts += 1
        proxy = self.origin.replace("//", f"//{self.name}:x@")
        environment = {
            "DATABASE_URL": f"postgres://linewatch@127.0.0.1:{self.proxy.port}/{self.database}",
            "HTTP_PROXY": proxy,
            # The catalog's real operators can be started on demand. Not even a fault may reach one.
            "HTTPS_PROXY": proxy,
        }
        self.process = await asyncio.create_subprocess_exec(
            self.binary, "run", "--config", "linewatch.toml",
            cwd=self.folder, env=environment, stderr=asyncio.subprocess.PIPE, start_new_session=True,
        )  # fmt: skip
        assert self.process.stderr
        is_up = asyncio.Event()
        self.readers.append(asyncio.create_task(self.read(self.name, self.process.stderr, is_up)))
        await asyncio.wait_for(is_up.wait(), PATIENCE)

    async def read(self, name: str, lines: asyncio.StreamReader, is_up: asyncio.Event) -> None:
        with open(self.folder / f"{self.place}.log", "a", buffering=1) as copy:
            async for raw in lines:
                line = raw.decode()
                copy.write(f"{self.log.now():.2f} {name} {line}")
                if address := re.search(r"listening on http://127.0.0.1:(\d+)", line):
                    self.port = int(address[1])
                    is_up.set()
                if "panicked" in line:
                    self.log.add("complaint", text=f"{name}: {line}")
                # A starved machine can cost a lease too, which to the cluster is a freeze like any other.
                if "taken for dead" in line:
                    now = self.log.now()
                    self.log.add("fault", kind="lost-lease", start=now - LEASE, end=now, processes=[name])
        is_up.set()

    def send(self, number: signal.Signals) -> None:
        if self.process is None or not self.is_running:
            raise GaveUp(f"replica {self.name} exited by itself: see {self.place}.log")
        self.process.send_signal(number)

    async def stop(self, number: signal.Signals) -> None:
        self.send(number)
        assert self.process
        status = await asyncio.wait_for(self.process.wait(), PATIENCE)
        if number == signal.SIGTERM and status != 0:
            self.log.add("complaint", text=f"{self.name} exited with {status} after SIGTERM")

    async def discard(self) -> None:
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                self.process.kill()
            await self.process.wait()
