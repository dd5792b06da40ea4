"""An upgrade and a restore, each while incidents stand at every stage.

No fault is injected, so the only repeats that are excused are of what a restored database has forgotten. The upgrades
need 0.1.0 from scripts/build-released or LINEWATCH_RELEASED_BINARY, and are reported as skipped without it.
"""

import argparse
import asyncio
import signal

from clients import Clients
from cluster import Cluster
from log import GaveUp
from operators import Feed
from replica import LEASE, PATIENCE, Replica

# For each feed, what happens to its alert at each stage of a scenario.
Stories = dict[Feed, list[str]]
KINDS = ["webhook", "slack-webhook", "slack"]
BRIEF_CALM = 0.5
STUCK = "stuck"

# Twice under the release, while it is replaced, and twice under today's binary.
UPGRADE = [
    "open -      -      -      end",
    "open revise -      revise -",
    "open -      -      end    -",
    "open -      revise -      end",
    "open -      end    -      -",
    "open end    -      -      -",
    "-    -      open   revise -",
]
# Before the dump, twice after it, while nothing runs, and after the restore.
RESTORE = [
    "open -      -      -      end",
    "open revise -      -      end",
    "open revise revise -      -",
    "open end    -      -      -",
    "open revise -      revise -",
    "-    open   -      -      end",
    "-    open   end    -      -",
    "-    open   -      end    -",
]


def set_up(cluster: Cluster, lines: list[str]) -> tuple[Stories, Feed]:
    """Each story has a subscriber of each kind. The other feed has one, for `get_stuck`."""
    stories = {cluster.add_feed(f"feed-{index}"): line.split() for index, line in enumerate(lines)}
    for index, feed in enumerate(stories):
        for place, kind in enumerate(KINDS):
            cluster.add_subscriber(f"C{index:07}{place}", kind, [feed])
    spare = cluster.add_feed("spare")
    cluster.add_subscriber(STUCK, "webhook", [spare])
    cluster.write_configuration()
    return stories, spare


def play(stories: Stories, stage: int) -> None:
    for feed, story in stories.items():
        if story[stage] != "-":
            {"open": feed.open, "revise": feed.revise, "end": feed.end}[story[stage]]()


async def subscribe(clients: Clients, name: str, feed: Feed) -> list[str]:
    """A webhook by the API and a person in Slack. Returns their names."""
    await clients.until_ready()
    await clients.subscribe_by_api(name, feed.id)
    person = clients.new_person()
    await insist(clients, person, f"subscribe {feed.id}", is_subscribing=True)
    follow(clients.cluster, [name, person], [feed])
    return [name, person]


async def insist(clients: Clients, person: str, text: str, is_subscribing: bool) -> None:
    """A starved machine can cost a command, so it is said until it has taken effect."""
    for _ in range(10):
        await clients.say(clients.new_change(), person, text)
        if (person in await clients.subscriptions()) == is_subscribing:
            return
    raise GaveUp(f"`{text}` had no effect")


def follow(cluster: Cluster, names: list[str], feeds: list[Feed]) -> None:
    for name in names:
        cluster.log.add("destination", id=name, feeds=[feed.id for feed in feeds])


async def get_stuck(cluster: Cluster, spare: Feed, replica: Replica) -> None:
    """Returns once one webhook's event is stored for a retry, and every other send is settled."""
    cluster.stand_ins.troubles[STUCK] = "5xx"
    spare.open()
    await until_tried_by(cluster, replica)
    unsettled = f"SELECT id FROM destinations WHERE replica IS NOT NULL AND id <> '{STUCK}'"
    deadline = cluster.log.now() + PATIENCE
    while (await cluster.postgres.client("psql", "postgres", "-Atc", unsettled)).strip():
        if cluster.log.now() > deadline:
            raise GaveUp("the sends never settled")
        await asyncio.sleep(0.2)


async def until_tried_by(cluster: Cluster, replica: Replica) -> None:
    deadline = cluster.log.now() + PATIENCE
    while not any(it.get("destination") == STUCK and it["sender"] == replica.name for it in cluster.log.events):
        if cluster.log.now() > deadline:
            raise GaveUp(f"{replica.name} never tried the failing webhook")
        await asyncio.sleep(0.2)


async def upgrade(cluster: Cluster, options: argparse.Namespace, is_rolling: bool = False) -> None:
    stories, spare = set_up(cluster, UPGRADE)
    released = await cluster.start_replica(options.released)
    await subscribe(Clients(cluster), "desk", next(iter(stories)))
    for stage in (0, 1):
        play(stories, stage)
        await cluster.catch_up(BRIEF_CALM)
    await get_stuck(cluster, spare, released)

    if is_rolling:
        current = await cluster.start_replica(options.binary)
        await Clients(cluster, [current]).until_ready()
        play(stories, 2)
    else:
        await released.stop(signal.SIGTERM)
        play(stories, 2)
        current = await cluster.start_replica(options.binary)
    await until_tried_by(cluster, current)
    del cluster.stand_ins.troubles[STUCK]
    await cluster.catch_up(LEASE)
    if is_rolling:
        await released.stop(signal.SIGTERM)
    for stage in (3, 4):
        play(stories, stage)
        await cluster.catch_up(BRIEF_CALM if stage == 3 else LEASE)
    await current.stop(signal.SIGTERM)


async def rolling_upgrade(cluster: Cluster, options: argparse.Namespace) -> None:
    await upgrade(cluster, options, is_rolling=True)


async def restore(cluster: Cluster, options: argparse.Namespace) -> None:
    stories, spare = set_up(cluster, RESTORE)
    postgres, log, clients = cluster.postgres, cluster.log, Clients(cluster)
    standing = next(iter(stories))
    replica = await cluster.start_replica(options.binary)
    leavers = await subscribe(clients, "early", standing)
    play(stories, 0)
    await cluster.catch_up(BRIEF_CALM)
    await get_stuck(cluster, spare, replica)
    dump = cluster.folder / "linewatch.dump"
    await postgres.client("pg_dump", "--format", "custom", "--file", dump, "postgres")
    log.add("dumped")

    del cluster.stand_ins.troubles[STUCK]
    latecomers = await subscribe(clients, "late", standing)
    await clients.api("DELETE", f"destinations/{leavers[0]}")
    await insist(clients, leavers[1], "unsubscribe all", is_subscribing=False)
    for stage in (1, 2):
        play(stories, stage)
        await cluster.catch_up(BRIEF_CALM)
    spare.revise()
    await cluster.catch_up(BRIEF_CALM)
    await replica.stop(signal.SIGTERM)
    play(stories, 3)

    await postgres.client("createdb", "restored")
    await postgres.client("pg_restore", "--dbname", "restored", "--no-owner", "--single-transaction", dump)
    log.add("restored")
    # The latecomers must hear no more. The leavers are back, and must hear of the end.
    follow(cluster, latecomers, [])
    replica = await cluster.start_replica(options.binary, "restored")
    await cluster.catch_up(BRIEF_CALM)
    play(stories, 4)
    await cluster.catch_up(LEASE)
    await replica.stop(signal.SIGTERM)
