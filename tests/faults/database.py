"""A PostgreSQL that can crash, and a TCP proxy in front of it that can be cut or go silent."""

import asyncio
import contextlib
import glob
import os
import pwd
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any


class Postgres:
    """Listens only on a Unix socket in its own folder."""

    def __init__(self, folder: Path) -> None:
        found = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
        if not found:
            raise SystemExit("PostgreSQL is not installed: run scripts/ensure-postgres")
        self.binaries, self.folder = Path(found).resolve().parent, folder
        self.socket = folder / ".s.PGSQL.5432"
        self.process: subprocess.Popen[bytes] | None = None
        folder.mkdir(mode=0o700)
        self.options: dict[str, Any] = {"cwd": folder, "start_new_session": True}
        # PostgreSQL refuses to run as root.
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(folder, nobody.pw_uid, nobody.pw_gid)
            self.options |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        flags = ["-D", "data", "-U", "linewatch", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([self.binaries / "initdb", *flags], check=True, stdout=subprocess.DEVNULL, **self.options)

    async def start(self) -> None:
        # Only the server crashes, not the machine, so its writes survive without fsync.
        flags = ["-D", "data", "-k", str(self.folder), "-c", "listen_addresses=", "-c", "fsync=off", "-N", "300"]
        with open(self.folder.parent / "postgres.log", "ab") as log:
            self.process = subprocess.Popen([self.binaries / "postgres", *flags], stderr=log, **self.options)
        while self.process.poll() is None:
            await asyncio.sleep(0.1)
            with contextlib.suppress(FileNotFoundError):
                if "ready" in (self.folder / "data/postmaster.pid").read_text():
                    return
        raise RuntimeError("PostgreSQL did not start: see postgres.log")

    async def client(self, program: str, *arguments: str | Path) -> str:
        """Runs psql, pg_dump or another of PostgreSQL's own programs."""
        command = [self.binaries / program, "--host", self.folder, "--username", "linewatch", *arguments]
        return await asyncio.to_thread(subprocess.check_output, command, text=True, env={})

    async def crash(self) -> None:
        """Every process quits with no checkpoint, so the next start has to replay the log."""
        if self.process:
            self.process.send_signal(signal.SIGQUIT)
            await asyncio.to_thread(self.process.wait)


class Proxy:
    """One replica's way to the database."""

    def __init__(self, postgres: Postgres) -> None:
        self.postgres = postgres
        self.port = 0
        self.is_refusing = False
        self.is_flowing = asyncio.Event()
        self.is_flowing.set()
        self.writers: set[asyncio.StreamWriter] = set()

    async def start(self) -> None:
        self.server = await asyncio.start_server(self.connect, "127.0.0.1", 0)
        self.port = self.server.sockets[0].getsockname()[1]

    def cut(self) -> None:
        for writer in self.writers:
            writer.transport.abort()

    async def connect(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError, asyncio.CancelledError):
            if not self.is_refusing:
                answers, upstream = await asyncio.open_unix_connection(self.postgres.socket)
                self.writers |= {writer, upstream}
                await asyncio.gather(self.copy(reader, upstream), self.copy(answers, writer))
                self.writers -= {writer, upstream}

    async def copy(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer):
            with contextlib.suppress(OSError):
                while data := await reader.read(1 << 16):
                    await self.is_flowing.wait()
                    writer.write(data)
                    await writer.drain()
            # A black hole swallows the goodbye too.
            await self.is_flowing.wait()
