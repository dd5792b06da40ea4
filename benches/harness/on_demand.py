"""Many operators of the catalog, started at once by the API."""

import asyncio
import hashlib
import hmac
import io
import itertools
import json
import statistics
import time
import urllib.parse
import urllib.request
import zipfile

from .feeds import entity, feed, prose
from .polling import Figures
from .server import Server
from .services import Postgres, Service, cpu_seconds, mebibytes, service

INTERVAL = 10
ROUTES, STOPS_OF_A_ROUTE, TRIPS_OF_A_ROUTE = 50, 25, 160
SECRET = "0123456789abcdef0123456789abcdef"
TRIPS = list(itertools.product(range(ROUTES), range(TRIPS_OF_A_ROUTE)))


def stop_times_zip() -> bytes:
    """200,000 stop times. Half of the trips run each way, at one of four speeds."""
    rows = ["trip_id,stop_id,stop_sequence,arrival_time,departure_time"]
    for route, trip in TRIPS:
        stops = range(STOPS_OF_A_ROUTE)[:: 1 if trip % 2 else -1]
        for call, stop in enumerate(stops):
            at = 18_000 + trip * 420 + route * 60 + call * (90 + trip // 40 * 15 + route % 7)
            clock = f"{at // 3600:02}:{at // 60 % 60:02}:{at % 60:02}"
            rows.append(f"t{route}-{trip},s{route}-{stop},{call},{clock},{clock}")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("stop_times.txt", "\n".join(rows))
    return archive.getvalue()


def timetable_zip(number: int, stop_times: bytes) -> bytes:
    """Its names are its own, so that no two operators share a network or a schedule."""
    stops = itertools.product(range(ROUTES), range(STOPS_OF_A_ROUTE))
    name = prose(str(number), 1)[:-1]
    tables = {
        "routes.txt": ["route_id,route_short_name,route_type"]
        + [f"r{route},{route + 1},0" for route in range(ROUTES)],
        "stops.txt": ["stop_id,stop_name"]
        + [f"s{route}-{stop},{name} {route} Street {stop}" for route, stop in stops],
        "trips.txt": ["route_id,trip_id,direction_id,trip_headsign"]
        + [f"r{route},t{route}-{trip},{trip % 2},{name} {number}" for route, trip in TRIPS],
    }
    archive = io.BytesIO(stop_times)
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as files:
        for table, rows in tables.items():
            files.writestr(table, "\n".join(rows))
    return archive.getvalue()


def entry(number: int, server: Server) -> str:
    return f"""[[operators]]
id = "bench{number}"
name = "Bench {number}"
city = "Benchville {number}"
timezone = "UTC"
language = "en"
url = "{server.url(f"alerts/{number}")}"
gtfs = "{server.url(f"gtfs/{number}")}"
interval = "{INTERVAL}s"
"""


def post(running: Service, path: str, body: str, headers: dict[str, str]) -> str:
    url = f"http://127.0.0.1:{running.port}{path}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(urllib.request.Request(url, body.encode(), headers)) as response:
        return str(response.read().decode())


def subscribe(running: Service, number: int) -> None:
    keys = {"destination": f"desk{number}", "operator": f"bench{number}", "routes": ["r1"]}
    headers = {"Authorization": f"Bearer {SECRET}", "Content-Type": "application/json"}
    post(running, "/api/v1/subscriptions", json.dumps(keys), headers)


def ask(running: Service, server: Server, number: int) -> float:
    """How long a Slack command takes that names an operator. Each comes from another person."""
    fields = {
        "command": "/commute",
        "text": f"status bench{number} 2",
        "team_id": "TBENCH",
        "user_id": f"U{time.time_ns()}",
        "channel_id": "DBENCH",
        "trigger_id": str(time.time_ns()),
        "response_url": server.url("response"),
    }
    body = urllib.parse.urlencode(fields)
    now = str(int(time.time()))
    signature = hmac.new(SECRET.encode(), f"v0:{now}:{body}".encode(), hashlib.sha256)
    headers = {"X-Slack-Request-Timestamp": now, "X-Slack-Signature": f"v0={signature.hexdigest()}"}
    started = time.time()
    answer = post(running, "/slack/events", body, headers)
    # An empty answer is one that missed Slack's deadline, and its time shows that.
    if answer and f"Bench {number}" not in answer:
        raise RuntimeError(f"chat answered {answer}")
    return time.time() - started


async def start_all(postgres: Postgres, operators: int) -> Figures:
    server = await Server().start()
    stop_times = stop_times_zip()
    (postgres.folder / "gtfs").mkdir()
    for number in range(operators):
        (postgres.folder / f"gtfs/{number}").write_bytes(timetable_zip(number, stop_times))
    alerts = [entity(f"a{number}", f"r{number + 2}") for number in range(20)]

    def serve(path: str) -> bytes:
        return (postgres.folder / path).read_bytes() if path.startswith("gtfs") else feed(alerts)

    server.feed = serve
    catalog = postgres.folder / "catalog.toml"
    catalog.write_text("".join(entry(number, server) for number in range(operators)))
    slack = f'api_url = "{server.url("slack")}"\nbot_token = "xoxb-0"\nsigning_secret = "{SECRET}"'
    tables = f'[catalog]\non_demand = true\nfile = "{catalog}"\nmax_running = {operators}\n'
    tables += f"[slack]\n{slack}\n"
    for number in range(operators):
        tables += f'[[destinations]]\nid = "desk{number}"\nkind = "console"\n'

    with service("linewatch", postgres, tables, server_keys=f'admin_token = "{SECRET}"') as running:
        await asyncio.sleep(3)
        started = time.time()

        async def subscribe_all() -> None:
            for number in range(operators):
                await asyncio.to_thread(subscribe, running, number)

        await asyncio.to_thread(subscribe, running, 0)
        subscribing = asyncio.create_task(subscribe_all())
        answers = []
        loaded = 0
        async with asyncio.timeout(1800):
            while loaded < operators:
                await asyncio.sleep(0.5)
                if subscribing.done():
                    await subscribing
                answers.append(await asyncio.to_thread(ask, running, server, loaded // 2))
                count = "SELECT count(schedule) FROM operators"
                loaded = int(await asyncio.to_thread(running.sql, count))
        until_loaded = time.time() - started
        await asyncio.sleep(2 * INTERVAL)
        polls = [times for path, times in server.polls.items() if path.startswith("alerts")]
        gaps = [later - earlier for times in polls for earlier, later in itertools.pairwise(times)]
        return {
            "linewatch s until all are loaded": until_loaded,
            "linewatch CPU s": cpu_seconds(running.pid),
            "linewatch peak MiB": mebibytes(running.pid),
            "linewatch s between polls, p99": statistics.quantiles(gaps, n=100)[-1],
            "linewatch s between polls, most": max(gaps),
            "linewatch s for chat, median": statistics.median(answers),
            "linewatch s for chat, most": max(answers),
        }


async def on_demand(postgres: Postgres) -> Figures:
    """500 operators with 200,000 stop times each. Targets: 1 GiB, steady polls, chat within 1 s."""
    return await start_all(postgres, 500)


async def on_demand_5k(postgres: Postgres) -> Figures:
    """The same with 5,000."""
    return await start_all(postgres, 5_000)
