"""A figure with its limit, and waits that give a figure also when they run out."""

import asyncio
import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

from ..services import until

NEVER = math.inf


@dataclass
class Measure:
    name: str
    value: float
    most: float

    def is_met(self) -> bool:
        return self.value <= self.most


async def seconds_until(condition: Callable[[], object], patience: float) -> float:
    started = time.time()
    try:
        await until(condition, patience)
    except TimeoutError:
        return NEVER
    return time.time() - started


async def seconds_until_probed(probe: Callable[[], bool], patience: float) -> float:
    """The same for a condition that blocks, such as a request."""
    started = time.time()
    while not await asyncio.to_thread(probe):
        if time.time() > started + patience:
            return NEVER
        await asyncio.sleep(0.25)
    return time.time() - started


def longest_gap(times: Iterable[float]) -> float:
    return max((later - earlier for earlier, later in pairwise(times)), default=NEVER)
