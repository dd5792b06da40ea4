"""How fast messages get out."""

import asyncio
import json
import shutil
import statistics
import time
import urllib.request

from .feeds import entity, feed
from .polling import Figures
from .server import Server
from .services import Postgres, free_port, operator, running, service, subscriber, until

WEBHOOKS = 5_000
ROUNDS = 5


class Publisher:
    """A feed that notes when it first served each addition."""

    def __init__(self, server: Server) -> None:
        self.entities: list[bytes] = []
        self.served: dict[int, float] = {}
        server.feed = self.serve

    def serve(self, _: str) -> bytes:
        self.served.setdefault(len(self.entities), time.time())
        return feed(self.entities)

    async def publish(self, route: str) -> float:
        self.entities.append(entity(f"news{len(self.entities)}", route))
        await until(lambda: len(self.entities) in self.served)
        return self.served[len(self.entities)]


async def seconds_to_deliver(
    name: str, postgres: Postgres, webhooks: int, rounds: int
) -> tuple[list[float], float]:
    """Each round's time from the poll's answer to the last message, and our own share of a core."""
    server = await Server().start()
    publisher = Publisher(server)
    times = []
    own_cpu = 0.0
    tables = "".join(
        subscriber(f"d{n}", server.url(f"hook/{n}"), "op", "red") for n in range(webhooks)
    )
    with service(name, postgres, operator("op", server.url("feed")) + tables) as started:
        await until(lambda: server.poll_count() >= 2)
        for _ in range(rounds):
            if name == "linewatch" and webhooks > 1:
                await started.settled()
            server.posts.clear()
            cpu = time.process_time()
            served = await publisher.publish("red")
            await until(lambda: len(server.posts) >= webhooks)
            assert len({path for _, path in server.posts}) == len(server.posts) == webhooks
            times.append(server.posts[-1][0] - served)
            own_cpu += time.process_time() - cpu
    return times, own_cpu / sum(times)


async def alertmanager_seconds(postgres: Postgres, program: str) -> list[float]:
    server = await Server().start()
    port = free_port()
    times = []
    receivers = [
        {"name": f"d{n}", "webhook_configs": [{"url": server.url(f"hook/{n}")}]}
        for n in range(WEBHOOKS)
    ]
    routes = [{"receiver": f"d{n}", "continue": True} for n in range(WEBHOOKS)]
    root = {"receiver": "d0", "group_by": ["alertname"], "group_wait": "0s", "routes": routes}
    config = postgres.folder / "alertmanager.yml"
    config.write_text(json.dumps({"route": root, "receivers": receivers}))
    flags = [
        f"--config.file={config}",
        f"--storage.path={postgres.folder}/am",
        f"--web.listen-address=127.0.0.1:{port}",
    ]
    log = postgres.folder / "alertmanager.log"
    with running([program, *flags, "--cluster.listen-address="], log):
        await until(lambda: "Listening" in log.read_text())
        for number in range(ROUNDS):
            await asyncio.sleep(1)
            server.posts.clear()
            body = json.dumps([{"labels": {"alertname": f"news{number}"}}]).encode()
            started = time.time()
            request = urllib.request.Request(
                f"http://127.0.0.1:{port}/api/v2/alerts", body, {"Content-Type": "application/json"}
            )
            await asyncio.to_thread(urllib.request.urlopen, request)
            await until(lambda: len(server.posts) >= WEBHOOKS)
            times.append(server.posts[-1][0] - started)
    return times


async def fan_out(postgres: Postgres) -> Figures:
    """One alert to 5,000 webhooks: the median of five rounds."""
    figures: Figures = {}
    for name in ["linewatch", "baseline"]:
        times, load = await seconds_to_deliver(name, postgres, WEBHOOKS, ROUNDS)
        figures[f"{name} per s"] = WEBHOOKS / statistics.median(times)
        figures[f"{name} generator % of a core"] = 100 * load
    if program := shutil.which("prometheus-alertmanager"):
        times = await alertmanager_seconds(postgres, program)
        figures["alertmanager per s"] = WEBHOOKS / statistics.median(times)
    return figures


async def latency(postgres: Postgres) -> Figures:
    """From a poll's answer to the message, otherwise idle: 30 alerts."""
    figures: Figures = {}
    for name in ["linewatch", "baseline"]:
        times, _ = await seconds_to_deliver(name, postgres, 1, 30)
        figures[f"{name} median ms"] = 1000 * statistics.median(times)
        figures[f"{name} p95 ms"] = 1000 * statistics.quantiles(times, n=20, method="inclusive")[-1]
    return figures
