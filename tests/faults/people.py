"""People who set up, change and remove commutes while the faults go on."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

from checker import SHIFTS
from clients import Clients
from log import GaveUp
from replica import PATIENCE

FIRST_HOUR = 1


class People:
    def __init__(self, clients: Clients, seconds: float) -> None:
        self.clients, self.log, self.seconds = clients, clients.log, seconds
        self.random = random.Random(clients.random.random())
        # On a day that the run does not reach, so those who have it are told nothing.
        self.window = f"{datetime.now(UTC) + timedelta(days=3):%A}s {FIRST_HOUR:02}:00-{FIRST_HOUR + 1:02}:00"

    async def pause(self, share_of_the_run: float) -> None:
        await asyncio.sleep(self.random.uniform(0, share_of_the_run * self.seconds))

    def ask(self, who: str, kind: str, minutes: int = 0) -> str:
        change = self.clients.new_change()
        self.log.add("asked", change=change, who=who, kind=kind, minutes=minutes)
        return change

    async def say(self, person: str, text: str, kind: str, minutes: int = 0) -> bool:
        change = self.ask(person, kind, minutes)
        return await self.clients.say(change, person, text, is_message=self.random.random() < 0.5)

    async def subscriber(self, text: str) -> str:
        """Someone whose subscription is confirmed. Whoever hears nothing gives up, and another tries."""
        deadline = self.log.now() + self.seconds + PATIENCE
        while self.log.now() < deadline:
            person = self.clients.new_person()
            if await self.say(person, text, "add"):
                return person
        raise GaveUp(f"`{text}` was never confirmed")

    async def follow(self, operator: str) -> None:
        await self.pause(0.6)
        await self.subscriber(f"subscribe {operator}")

    async def follow_by_api(self, name: str, operator: str) -> None:
        await self.pause(0.6)
        change = self.ask(name, "add")
        await self.clients.subscribe_by_api(name, operator)
        self.log.add("confirmed", change=change)

    async def keep_shifting(self, operator: str) -> None:
        await self.pause(0.1)
        person = await self.subscriber(f"subscribe {operator} {self.window}")
        async with asyncio.TaskGroup() as tasks:
            for minutes in SHIFTS:
                await self.pause(1.2 / len(SHIFTS))
                tasks.create_task(self.say(person, f"{minutes} minutes later", "shift", minutes))

    async def join_and_leave(self, operator: str) -> None:
        await self.pause(0.3)
        person = await self.subscriber(f"subscribe {operator} {self.window}")
        await self.pause(0.4)
        await self.say(person, "unsubscribe all", "remove")

    async def look(self) -> None:
        """Logs the commutes that each now has, and so what each must be told."""
        found = await self.clients.subscriptions()
        for who in {event["who"] for event in self.log.events if event["type"] == "asked"}:
            own = found.get(who, [])
            self.log.add("kept", who=who, commutes=[minutes_shifted(each["when"]) for each in own])
            self.log.add("destination", id=who, feeds=[each["operator"] for each in own if not each["when"]])


def minutes_shifted(windows: list[str]) -> int:
    """A window is written as `sun 01:04-02:04`."""
    if not windows:
        return 0
    hour, minute = windows[0].split()[1].split("-")[0].split(":")
    return (int(hour) - FIRST_HOUR) * 60 + int(minute)
