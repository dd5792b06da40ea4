"""Bad days for delivery: backlogs, destinations that hang, and an alert that is very large."""

import asyncio
import json
import time

from ..feeds import entity, field, prose
from ..services import Postgres, service, subscriber, until
from .measure import NEVER, Measure, longest_gap, seconds_until
from .outside import Bystanders, Feed, Outside

# Values of `Effect` in gtfs-realtime.proto.
NO_SERVICE = 1
DETOUR = 4
ROUTE_ID = 2
STOP_ID = 5


def alert(name: str, effect: int, header: str, selectors: list[bytes]) -> bytes:
    informed = b"".join(field(5, selector) for selector in selectors)
    text = field(10, field(1, field(1, header) + field(2, "en")))
    return field(2, field(1, name) + field(5, informed + field(7, effect) + text))


def detours(count: int, street: str) -> list[bytes]:
    def detour(name: str) -> bytes:
        header = f"{prose(name, 6)} Buses are diverted along {street}."
        return alert(name, DETOUR, header, [field(ROUTE_ID, name)])

    return [detour(f"bus{number}") for number in range(count)]


def suspension(route: str) -> bytes:
    return alert(route, NO_SERVICE, f"{route} is suspended.", [field(ROUTE_ID, route)])


async def gravest_first(postgres: Postgres) -> list[Measure]:
    """A suspension and updates to 40 detours, for a channel that takes one message a second."""
    outside = await Outside().start()
    metro = Feed(outside, "metro")
    posts = outside.requests["hook/channel"]
    tables = f"""{metro.table}
[[destinations]]
id = "channel"
kind = "slack-webhook"
url = "{outside.url("hook/channel")}"
[[subscriptions]]
destination = "channel"
operator = "metro"
"""

    async def messages_before(route: str) -> float:
        earlier = len(posts)
        metro.entities.append(suspension(route))

        def places() -> list[int]:
            return [at for at, post in enumerate(posts[earlier:]) if route.encode() in post.body]

        await seconds_until(places, 60)
        return min(places(), default=NEVER)

    metro.entities = detours(40, "Mill Lane")
    with service("linewatch", postgres, tables):
        await until(lambda: posts and time.time() > posts[-1].at + 4)
        metro.entities = detours(40, "Harbour Road, in both directions")
        together = await messages_before("Amber")
        await until(lambda: time.time() > posts[-1].at + 4)
        metro.entities[:40] = detours(40, "Station Avenue, until further notice")
        await asyncio.sleep(3)
        amid = await messages_before("Violet")
        if sum(b"Harbour" in post.body for post in posts) < 3:
            raise RuntimeError("the updates made no backlog")
    return [
        Measure("messages before a suspension in the same poll", together, 0),
        # One or two go out before the next poll, and one may be on its way.
        Measure("messages before one that comes amid the backlog", amid, 3),
    ]


async def hanging_webhooks(postgres: Postgres) -> list[Measure]:
    """1,100 webhooks never answer. Others get an alert every 3 s for a minute."""
    outside = await Outside().start()
    metro = Feed(outside, "metro")
    good = Bystanders(outside, 20)
    tables = metro.table + good.table
    for number in range(1100):
        tables += subscriber(f"dead{number}", outside.url(f"hang/{number}"), "metro", "red")
    with service("linewatch", postgres, tables) as started:
        await metro.polled()
        await started.settled()
        metro.entities.append(entity("news", "red"))
        await until(lambda: outside.paths_asked("hang"))
        first_tries = asyncio.create_task(good.slowest(5, 3))
        await asyncio.sleep(15)
        retries = await good.slowest(15, 3)
        return [
            Measure("s to tell another, in the first 15 s", await first_tries, 6),
            Measure("s to tell another, during the retries", retries, 6),
            Measure("hanging webhooks never tried", 1100 - outside.paths_asked("hang"), 0),
        ]


async def large_alert(postgres: Postgres) -> list[Measure]:
    """One alert lists 400 routes and 4,000 stops apart, for 200 subscribers."""
    outside = await Outside().start()
    metro = Feed(outside, "metro")
    others = [Feed(outside, f"other{number}") for number in range(10)]
    tables = "".join(each.table for each in [metro, *others])
    for number in range(200):
        kind = "slack-webhook" if number % 2 else "webhook"
        stops = f'stops = ["s{number * 20}"]' if number % 4 < 2 else ""
        url = outside.url(f"hook/{number}")
        tables += subscriber(f"d{number}", url, "metro", f"r{number * 2}", kind, stops)
    selectors = [field(ROUTE_ID, f"r{number}") for number in range(400)]
    selectors += [field(STOP_ID, f"s{number}") for number in range(4000)]
    with service("linewatch", postgres, tables) as started:
        await metro.polled()
        await started.settled()
        await asyncio.sleep(3)
        since = time.time()
        metro.entities.append(alert("storm", DETOUR, "Snow routes are in effect.", selectors))
        told = await seconds_until(lambda: outside.paths_asked("hook") == 200, 120)
        await asyncio.sleep(3)
        until_now = [time.time()]
    polls = ([at for at in each.polls() if at > since] for each in others)
    gap = max(longest_gap([since, *times, *until_now]) for times in polls)
    return [
        Measure("longest s between another feed's polls, 1 s apart", gap, 1.5),
        Measure("s until all are told", told, 6),
    ]


async def slack_fan_out(postgres: Postgres) -> list[Measure]:
    """An alert changes while it is on its way to 100 channels of one Slack workspace."""
    outside = await Outside().start()
    metro = Feed(outside, "metro")
    posts = outside.requests["slack/chat.postMessage"]
    tables = f'[slack]\nbot_token = "xoxb-0"\napi_url = "{outside.url("slack")}"\n{metro.table}'
    for number in range(100):
        tables += f'[[destinations]]\nid = "d{number}"\nkind = "slack"\nchannel = "C{number:08}"\n'
        tables += f'[[subscriptions]]\ndestination = "d{number}"\noperator = "metro"\n'

    def channels_told() -> int:
        return len({json.loads(it.body)["channel"] for it in posts if b"Harbour" in it.body})

    with service("linewatch", postgres, tables) as started:
        await metro.polled()
        await started.settled()
        metro.entities = detours(1, "Mill Lane")
        await until(lambda: len(posts) >= 24)
        metro.entities = detours(1, "Harbour Road, in both directions")
        told = await seconds_until(lambda: channels_told() == 100, 120)
    return [
        Measure("longest s between posts", longest_gap(post.at for post in posts), 2),
        # A workspace takes under 5 posts a second.
        Measure("s until all have the update", told, 35),
    ]
