"""What happened in a run, in the order that it happened."""

import time
from typing import Any


class GaveUp(Exception):
    """A scenario cannot go on. What has happened so far is still checked."""


class Log:
    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self.started = time.monotonic()

    def now(self) -> float:
        return time.monotonic() - self.started

    def add(self, type_: str, **fields: Any) -> dict[str, Any]:
        self.events.append({"type": type_, "at": self.now(), **fields})
        return self.events[-1]
