"""How long news takes in one Slack workspace, whose rate limits leave nothing else to measure."""

import json
import time

from .bad_day.delivery import detours, suspension
from .bad_day.outside import Feed, Outside
from .polling import Figures
from .services import Postgres, service, until

PEOPLE = 200
# Slack allows a workspace "several hundred" posts a minute. This is the least that that can mean.
POSTS_A_MINUTE = 300


async def slack_news(postgres: Postgres) -> Figures:
    """News to 200 people while their edits are pending. Target: within 10% of Slack's limit."""
    outside = await Outside().start()
    metro = Feed(outside, "metro")
    posts = outside.requests["slack/chat.postMessage"]
    edits = outside.requests["slack/chat.update"]
    tables = f'[slack]\nbot_token = "xoxb-0"\napi_url = "{outside.url("slack")}"\n{metro.table}'
    for number in range(PEOPLE):
        tables += f'[[destinations]]\nid = "d{number}"\nkind = "slack"\nchannel = "D{number:08}"\n'
        tables += f'[[subscriptions]]\ndestination = "d{number}"\noperator = "metro"\n'

    def told_of(word: bytes) -> int:
        return len({json.loads(post.body)["channel"] for post in posts if word in post.body})

    with service("linewatch", postgres, tables) as started:
        await metro.polled()
        await started.settled()
        metro.entities = detours(1, "Mill Lane")
        await until(lambda: len(posts) >= PEOPLE)
        # The end of an alert is a reply to each, and an edit of each first message.
        metro.entities = []
        await until(lambda: edits and time.time() > posts[-1].at + 5)
        pending = PEOPLE - len(edits)
        metro.entities = [suspension("Amber")]
        await metro.polled()
        served = metro.polls()[-1]
        await until(lambda: told_of(b"Amber") == PEOPLE)
    times = [post.at for post in posts]
    busiest = max(sum(start <= at < start + 60 for at in times) for start in times)
    assert pending > PEOPLE / 2 and busiest <= POSTS_A_MINUTE, (pending, busiest)
    return {
        "edits pending": pending,
        "most posts in a minute": busiest,
        "linewatch s": times[-1] - served,
        "limit s": 60 * PEOPLE / POSTS_A_MINUTE,
    }
