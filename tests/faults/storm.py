"""Three replicas under overlapping faults, while feeds change, trains run late and people chat."""

import argparse
import asyncio
import itertools
import random
import signal

from checker import CLEARED
from clients import Clients
from cluster import Cluster
from faults import Faults, deal
from operators import CANCELLED, LATE, Feed, Railway, made_up_word
from people import People
from replica import LEASE

MEAN_SECONDS_BETWEEN_CHANGES = 10
# The longest back-off is five minutes.
SECONDS_TO_CATCH_UP = 360
# One railway, and two operators on demand, for so many feeds.
FEEDS_TO_A_RAILWAY = 5
# What happens to each train of a railway.
STORIES = [
    [LATE, CANCELLED, CLEARED],
    [LATE, CLEARED],
    [CANCELLED],
    [CANCELLED, CLEARED],
    [LATE, CANCELLED],
    [LATE],
    [],
]


def add_subscribers(cluster: Cluster, count: int, feeds: list[Feed]) -> None:
    for index in range(count):
        # A workspace is allowed 40 edits a minute, which ten channels use up.
        kind = "slack" if index % 50 == 0 and index < 500 else "slack-webhook" if index % 10 == 1 else "webhook"
        followed = min(len(feeds), 2 if index % 4 == 3 and kind == "webhook" else 1)
        cluster.add_subscriber(f"C{index:08}", kind, cluster.random.sample(feeds, followed))


def add_railway(cluster: Cluster, number: int) -> Railway:
    name = f"rail-{number}"
    railway = cluster.stand_ins.feeds[name] = Railway(name, len(STORIES), cluster.random, cluster.log)
    cluster.stand_ins.timetables[name] = railway.timetable()
    urls = f'url = ""\ngtfs = "{cluster.url(f"gtfs/{name}")}"\ntrip_updates = "{cluster.url(f"feed/{name}")}"'
    cluster.tables.append(f'[[operators]]\nid = "{name}"\n{urls}\ntrip_interval = "1s"\ntimeout = "3s"')
    for index, ride in enumerate(railway.states):
        # Only one ride is followed in Slack, to spare the workspace's edits.
        kinds = ["webhook", "slack-webhook"] + ["slack"] * (index == number % len(STORIES))
        keys = f'operator = "{name}"\nfrom = "{ride}"\nto = "Terminus {index + 1}"\nlate = "10m"'
        keys += f'\nwhen = ["daily {railway.leaves:%H:%M}"]'
        for place, kind in enumerate(kinds):
            rider = f"CR{number:03}{index:02}{place}"
            cluster.add_destination(rider, kind, [ride])
            cluster.tables.append(f'[[subscriptions]]\ndestination = "{rider}"\n{keys}')
    return railway


def add_towns(cluster: Cluster, count: int) -> list[Feed]:
    """Operators of the catalog, which run only once somebody names them. Half have a timetable to wait for."""
    towns, entries = [], []
    for number in range(count):
        town, table = cluster.new_feed(f"town-{number}")
        table += f'\nname = "{made_up_word(cluster.random).title()}"'
        if number % 4 < 2:
            cluster.stand_ins.timetables[town.id] = Railway(town.id, 1, cluster.random, cluster.log).timetable()
            table += f'\ngtfs = "{cluster.url(f"gtfs/{town.id}")}"'
        towns.append(town)
        entries.append(table)
    (cluster.folder / "catalog.toml").write_text("\n".join(entries))
    cluster.tables.append('[catalog]\non_demand = true\nfile = "catalog.toml"')
    return towns


async def keep_changing(feed: Feed, seconds: float, mean_pause: float) -> None:
    while seconds > 0:
        feed.change()
        pause = min(seconds, feed.random.expovariate(1 / mean_pause))
        await asyncio.sleep(pause)
        seconds -= pause


async def keep_one_open(town: Feed, seconds: float) -> None:
    """It ends with an alert that stands, so that an operator which never ran cannot pass for a quiet one."""
    await keep_changing(town, seconds, 3 * MEAN_SECONDS_BETWEEN_CHANGES)
    if not town.versions:
        town.open()


async def run_train(railway: Railway, ride: str, story: list[int], seconds: float, source: random.Random) -> None:
    """After its first trouble come two things that look like a recovery, and are none."""
    pauses = (source.uniform(0.5, 1.5) * seconds / 7 for _ in itertools.count())
    for step, state in enumerate(story):
        await asyncio.sleep(next(pauses))
        railway.publish(ride, state)
        if step == 0:
            await asyncio.sleep(next(pauses))
            railway.flickering.add(ride)
            await asyncio.sleep(next(pauses) / 2)
            railway.dropped.add(ride)
            await asyncio.sleep(4)
            railway.dropped.remove(ride)


async def go_stale(railway: Railway, seconds: float, source: random.Random) -> None:
    """It serves an answer from ten minutes ago, when all was on time."""
    await asyncio.sleep(source.uniform(0.3, 0.8) * seconds)
    railway.is_stale = True
    await asyncio.sleep(4)
    railway.is_stale = False


async def storm(cluster: Cluster, options: argparse.Namespace) -> None:
    source, log, seconds = cluster.random, cluster.log, options.seconds
    feeds = [cluster.add_feed(f"feed-{index}") for index in range(options.feeds)]
    add_subscribers(cluster, options.destinations, feeds)
    railways = [add_railway(cluster, number) for number in range(max(1, options.feeds // FEEDS_TO_A_RAILWAY))]
    towns = add_towns(cluster, 2 * len(railways))
    cluster.write_configuration()
    for _ in range(3):
        await cluster.start_replica(options.binary)

    people = People(Clients(cluster), seconds)
    destinations = [event["id"] for event in log.events if event["type"] == "destination"]
    destinations += [f"desk-{town.id}" for town in towns[1::2]]
    faults = Faults(log, cluster.postgres, cluster.replicas, cluster.stand_ins, destinations)
    plot = [keep_changing(feed, seconds, MEAN_SECONDS_BETWEEN_CHANGES) for feed in feeds]
    for railway in railways:
        plot.append(go_stale(railway, seconds, random.Random(source.random())))
        for ride, story in zip(railway.states, STORIES, strict=True):
            plot.append(run_train(railway, ride, story, seconds, random.Random(source.random())))
    plot += [keep_one_open(town, seconds) for town in towns]
    plot += [people.follow(town.id) for town in towns[::2]]
    plot += [people.follow_by_api(f"desk-{town.id}", town.id) for town in towns[1::2]]
    plot += [people.follow(feed.id) for feed in feeds[:2]]
    plot += [people.keep_shifting(feed.id) for feed in feeds]
    plot += [people.join_and_leave(feed.id) for feed in feeds]

    async with asyncio.TaskGroup() as tasks:
        for part in plot:
            tasks.create_task(part)
        for kind in deal(options.faults, source):
            await asyncio.sleep(source.uniform(0, 2 * seconds / options.faults))
            tasks.create_task(faults.inject(kind, random.Random(source.random())))
    calm_since = log.now()
    await cluster.catch_up(2 * LEASE, SECONDS_TO_CATCH_UP, people.look)
    last = max((event["at"] for event in log.events if event["type"] == "request"), default=calm_since)
    log.add("figure", name="seconds from the last fault to the last message", value=round(max(0, last - calm_since)))
    for replica in cluster.replicas:
        await replica.stop(signal.SIGTERM)
