"""Bad days for the process itself: its clients, its database and its log."""

import asyncio
import contextlib
import json
import os
import signal
import time
import urllib.request

from ..services import Postgres, Service, mebibytes, service
from .measure import NEVER, Measure, seconds_until, seconds_until_probed
from .outside import Bystanders, Outside

REQUEST_BYTES = 500_000
NO_SPACE = "No space left on device"
# After the row is written, so that an upsert which only updates goes through.
FILL_THE_DISK = f"""
CREATE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE disk_full USING MESSAGE = 'could not extend file "base/1/2": {NO_SPACE}';
END $$;
SELECT format('CREATE TRIGGER no_space AFTER INSERT ON %I FOR EACH ROW EXECUTE FUNCTION no_space()',
              tablename)
FROM pg_tables WHERE schemaname = 'public'
"""
FREE_THE_DISK = """
CREATE OR REPLACE FUNCTION no_space() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'
"""


def get(running: Service, path: str) -> str | None:
    """None for any answer but a good one."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{running.port}{path}", timeout=5) as response:
            return str(response.read().decode())
    except OSError:
        return None


def looks_well(running: Service) -> bool:
    operators = get(running, "/api/v1/operators")
    if operators is None or get(running, "/readyz") is None:
        return False
    return all(each["state"] == "healthy" for each in json.loads(operators)["items"])


async def seconds_held(port: int, body: bytes) -> float:
    """Sends all of a request but its end, and waits for the server to close the connection."""
    started = time.time()
    request = f"POST /slack/events HTTP/1.1\r\nHost: bench\r\nContent-Length: {REQUEST_BYTES}"
    try:
        async with asyncio.timeout(70):
            with contextlib.suppress(ConnectionError):
                reader, writer = await asyncio.open_connection("127.0.0.1", port)
                with contextlib.closing(writer):
                    writer.writelines([f"{request}\r\n\r\n".encode(), body])
                    await reader.read()
    except TimeoutError:
        return NEVER
    return time.time() - started


async def unfinished_requests(postgres: Postgres) -> list[Measure]:
    """800 clients never finish a request of 500 KB."""
    outside = await Outside().start()
    good = Bystanders(outside, 0)
    slack = f'[slack]\nbot_token = "xoxb-0"\napi_url = "{outside.url("slack")}"\n'
    tables = f'{slack}signing_secret = "{32 * "0"}"\n{good.table}'
    with service("linewatch", postgres, tables) as started:
        if await seconds_until_probed(lambda: looks_well(started), 60) == NEVER:
            raise RuntimeError("it did not start")
        body = bytes(REQUEST_BYTES - 1000)
        clients = asyncio.gather(*(seconds_held(started.port, body) for _ in range(800)))
        await asyncio.sleep(3)
        answered = await seconds_until_probed(lambda: looks_well(started), 60)
        held = await clients
        return [
            Measure("peak MiB", mebibytes(started.pid), 256),
            Measure("s until the last is let go", max(held), 60),
            Measure("s to answer another client meanwhile", answered, 3),
        ]


async def full_disk(postgres: Postgres) -> list[Measure]:
    """The database takes updates but no new rows, for 25 s, and an alert comes."""
    outside = await Outside().start()
    good = Bystanders(outside, 1)
    with service("linewatch", postgres, good.table) as started:
        if await seconds_until_probed(lambda: looks_well(started), 60) == NEVER:
            raise RuntimeError("it did not start")
        # One table at a time, since locking them all could deadlock with linewatch.
        for statement in started.sql(FILL_THE_DISK).splitlines():
            await asyncio.to_thread(started.sql, statement)
        telling = asyncio.create_task(good.seconds_to_tell(patience=90))
        logged, shown, _ = await asyncio.gather(
            seconds_until(lambda: NO_SPACE in started.log.read_text(), 25),
            seconds_until_probed(lambda: not looks_well(started), 25),
            asyncio.sleep(25),
        )
        is_hidden = await asyncio.to_thread(looks_well, started)
        started.sql(FREE_THE_DISK)
        told, mended = await asyncio.gather(
            seconds_until(lambda: outside.paths_asked("hook"), 60),
            seconds_until_probed(lambda: looks_well(started), 60),
        )
        telling.cancel()
    return [
        Measure("s until the log has PostgreSQL's words", logged, 20),
        Measure("s until it is unready or not healthy", NEVER if is_hidden else shown, 20),
        Measure("s to tell the alert, once there is room", told, 20),
        Measure("s until all looks well again", mended, 20),
    ]


async def unread_log(postgres: Postgres) -> list[Measure]:
    """Standard error is a full pipe that nothing reads."""
    outside = await Outside().start()
    good = Bystanders(outside, 5)
    pipe = postgres.folder / "stderr"
    os.mkfifo(pipe)
    unread = os.open(pipe, os.O_RDWR | os.O_NONBLOCK)
    with service("linewatch", postgres, good.table, log=pipe) as started:
        await good.polled()
        with contextlib.suppress(BlockingIOError):
            while True:
                os.write(unread, b"\n")
        # A reload is logged at the default level.
        os.kill(started.pid, signal.SIGHUP)
        slowest = await good.slowest(5, 2)
        os.kill(started.pid, signal.SIGTERM)
        exited = await seconds_until(lambda: started.process.poll() == 0, 20)
    os.close(unread)
    return [
        Measure("s to tell an alert", slowest, 6),
        Measure("s until it exits 0 after SIGTERM", exited, 10),
    ]
