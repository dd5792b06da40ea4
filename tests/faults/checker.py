"""Compares what the feeds said with what arrived. It reads only the run's log, and knows nothing of the database.

Usage: checker.py LOG

final-state      The last message, or in Slack the edited first one, is not the true state
false-all-clear  An all-clear came before three good polls missed the alert, or two called the train on time
unfounded        A message says what no feed that the destination follows had served
repeated         A state is told again, and no request in flight accounts for it
out-of-order     An older state follows a newer one, and was not itself in flight at a fault
thread-changed   A message leaves the thread of one that no fault was near
retry-changed    A `webhook-id` returns with another body
retry-missing    A failed event never gets through
retry-after      A destination is called sooner than it asked
change-lost      A subscription, move or removal was confirmed, and is not in effect
change-doubled   One took effect or was confirmed twice
process          A replica panics, exits by itself or fails to drain, or something awaited never comes

Only a fault that hit a request's own sender excuses it. A lease lost for want of CPU counts as a fault too.
"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

Event = dict[str, Any]

# An alert's state is its version, which only rises, until it is over for good.
CLEARED = 1_000_000
MISSES_TO_END = 3
POLLS_TO_RECOVER = 2
# The minutes by which a person moves their commute. In base 3, the sum shows how often each move was made.
SHIFTS = [1, 3, 9, 27, 81, 243]
# A request is in flight from this many seconds before it arrives, until as long after it is answered or given up.
MARGIN = 2.0


@dataclass(frozen=True)
class Violation:
    rule: str
    detail: str


@dataclass
class Excuse:
    """The right to one repeat, earned by a request that was in flight."""

    valid_from: float
    # A webhook's retry must carry this id. None stands for the present state, said again under a new one.
    id: str | None


class Run:
    def __init__(self, events: Iterable[Event]) -> None:
        self.destinations: dict[str, Event] = {}
        self.faults: dict[str, list[Event]] = defaultdict(list)
        self.requests: dict[str, list[Event]] = defaultdict(list)
        self.truth: dict[str, dict[str, int]] = defaultdict(dict)
        # When the feed had first said enough to justify each state of each alert.
        self.said_at: dict[tuple[str, int], float] = {}
        self.figures: Counter[str] = Counter()
        # Requests that a restored database knows nothing of.
        self.forgotten: dict[str, list[Event]] = defaultdict(list)
        self.changes: list[Event] = []
        self.confirmations: Counter[str] = Counter()
        # For each person, the minutes by which each of their commutes has been moved in the end.
        self.kept: dict[str, list[int]] = {}
        self.rides: set[str] = set()
        self.complaints: list[str] = []
        dumped_at = 0.0
        misses: Counter[str] = Counter()
        listed: dict[str, set[str]] = defaultdict(set)
        for event in events:
            match event["type"]:
                case "destination":
                    self.destinations[event["id"]] = event
                case "published":
                    self.truth[event["feed"]][event["alert"]] = event["state"]
                case "request":
                    self.requests[event["destination"]].append(event)
                case "fault":
                    for process in event["processes"]:
                        self.faults[process].append(event)
                case "served":
                    for alert, version in event["alerts"].items():
                        self.said_at.setdefault((alert, version), event["at"])
                        listed[event["feed"]].add(alert)
                    for alert in listed[event["feed"]] - event["alerts"].keys():
                        misses[alert] += 1
                        if misses[alert] == MISSES_TO_END:
                            self.said_at[alert, CLEARED] = event["at"]
                            listed[event["feed"]].remove(alert)
                case "predicted":
                    for ride, state in event["rides"].items():
                        misses[ride] += state == CLEARED
                        if state != CLEARED or misses[ride] == POLLS_TO_RECOVER:
                            self.said_at.setdefault((ride, state), event["at"])
                        self.rides.add(ride)
                case "asked":
                    self.changes.append(event)
                case "confirmed":
                    self.confirmations[event["change"]] += 1
                case "kept":
                    self.kept[event["who"]] = event["commutes"]
                case "dumped":
                    dumped_at = event["at"]
                case "restored":
                    self.forget_since(dumped_at)
                case "complaint":
                    self.complaints.append(event["text"])

    def forget_since(self, dumped_at: float) -> None:
        """A restored service must go on as if it had been stopped at the dump."""
        for name, requests in self.requests.items():
            self.forgotten[name] += [request for request in requests if request["at"] > dumped_at]
            requests[:] = [request for request in requests if request["at"] <= dumped_at]

    def violations(self) -> list[Violation]:
        found = [Violation("process", complaint) for complaint in self.complaints]
        found += self.lost_or_doubled()
        for name in self.requests.keys() - self.destinations.keys():
            found += self.unfounded(self.requests[name], {})
        for name, destination in self.destinations.items():
            requests = self.requests[name]
            truth = {alert: state for feed in destination["feeds"] for alert, state in self.truth[feed].items()}
            found += self.unfounded(requests, truth)
            found += self.impatient(requests)
            found += badly_retried(self.forgotten[name] + requests)
            for alert, state in truth.items():
                about = [request for request in requests if alert in request["states"]]
                found += self.repeated_or_reordered(alert, [each for each in about if not each["is_edit"]])
                found += self.in_another_thread(about)
                found += wrong_at_the_end(name, alert, state, about)
        return found

    def lost_or_doubled(self) -> Iterator[Violation]:
        # A run that gave up may not have looked at what was kept.
        if self.complaints and not self.kept:
            return
        leavers = {change["who"] for change in self.changes if change["kind"] == "remove"}
        for change in self.changes:
            commutes, confirmations = self.kept.get(change["who"], []), self.confirmations[change["change"]]
            times = times_made(change, commutes)
            self.figures["changes asked for"] += 1
            self.figures["changes confirmed"] += bool(confirmations)
            what = f"{change['who']} asked to {change['kind']} at {change['at']:.2f}s, and has {commutes}"
            is_taken_back = change["kind"] == "add" and change["who"] in leavers
            if confirmations and not times and not is_taken_back:
                yield Violation("change-lost", what)
            if max(times, confirmations) > 1:
                yield Violation("change-doubled", what)

    def in_another_thread(self, requests: list[Event]) -> Iterator[Violation]:
        """Once a message about the alert alone has surely been recorded, no other thread may start."""
        threads: set[str] = set()
        is_recorded = False
        for request in requests:
            if not request["thread"] or len(request["states"]) > 1:
                continue
            faults = self.faults_at(request)
            may_be_late = any(fault["start"] <= request["at"] for fault in faults)
            if is_recorded and request["thread"] not in threads and not may_be_late:
                yield violation("thread-changed", request, "is not in the thread of the earlier messages")
            threads.add(request["thread"])
            is_recorded = is_recorded or (request["acknowledged"] and not faults)

    def faults_at(self, request: Event) -> list[Event]:
        since, until = request["at"] - MARGIN, request["until"] + MARGIN
        return [fault for fault in self.faults[request["sender"]] if fault["start"] <= until and since <= fault["end"]]

    def unfounded(self, requests: list[Event], truth: dict[str, int]) -> Iterator[Violation]:
        for request in requests:
            if not request["states"]:
                yield violation("unfounded", request, "is about no alert")
            for alert, state in (request["states"] | request.get("reminders", {})).items():
                if alert not in truth:
                    yield violation("unfounded", request, "is about a feed that it does not follow")
                elif self.said_at.get((alert, state), float("inf")) > request["at"]:
                    rule = "false-all-clear" if state == CLEARED else "unfounded"
                    yield violation(rule, request, "says what the feed had not said")

    def impatient(self, requests: list[Event]) -> Iterator[Violation]:
        posts = [request for request in requests if not request["is_edit"]]
        for refused, following in pairwise(posts):
            is_early = following["at"] < refused["at"] + refused["retry_after"]
            if is_early and not self.faults_at(refused) and not self.faults_at(following):
                yield violation("retry-after", following, "did not wait as told")

    def repeated_or_reordered(self, alert: str, requests: list[Event]) -> Iterator[Violation]:
        excuses: list[Excuse] = []
        ids: set[str] = set()
        newest = 0
        for request in requests:
            state, faults = request["states"][alert], self.faults_at(request)
            may_be_late = any(fault["start"] <= request["at"] for fault in faults)
            if request["accepted"]:
                self.figures["messages"] += 1
                self.figures["messages about a train"] += alert in self.rides
                self.figures["messages near a fault of their sender"] += bool(faults)
                if state < newest:
                    self.figures["late"] += 1
                    if not may_be_late:
                        yield violation("out-of-order", request, f"follows state {newest}")
                elif state == newest:
                    self.figures["retries under the same id" if request["id"] in ids else "repeats"] += 1
                    if not spend(excuses, request) and not may_be_late:
                        yield violation("repeated", request, "was told before, and was not in flight at a fault")
                newest = max(newest, state)
                ids.update(filter(None, [request["id"]]))
            if faults or (request["accepted"] and not request["acknowledged"]):
                excuses.append(
                    Excuse(min([f["start"] for f in faults if request["acknowledged"]], default=0), request["id"])
                )
            # A sender that outlives its claim cannot know when its request arrived, and has the state said again.
            survived = [fault["start"] for fault in faults if fault["kind"] != "kill"]
            if survived:
                excuses.append(Excuse(min(survived), None))


def times_made(change: Event, commutes: list[int]) -> int:
    match change["kind"]:
        case "add":
            return len(commutes)
        case "remove":
            return 0 if commutes else 1
        case _:
            return int(max(commutes, default=0) // change["minutes"] % 3)


def spend(excuses: list[Excuse], repeat: Event) -> bool:
    fitting = [each for each in excuses if each.valid_from <= repeat["at"] and each.id in (repeat["id"], None)]
    if fitting:
        excuses.remove(min(fitting, key=lambda each: each.id is None))
    return bool(fitting)


def badly_retried(requests: list[Event]) -> Iterator[Violation]:
    first: dict[str, Event] = {}
    for request in requests:
        if request["id"] and first.setdefault(request["id"], request)["body"] != request["body"]:
            yield violation("retry-changed", request, "has the id of another body")
    acknowledged = {request["id"] for request in requests if request["acknowledged"]}
    for id_ in first.keys() - acknowledged:
        yield violation("retry-missing", first[id_], "failed, and never got through under the same id")


def wrong_at_the_end(name: str, alert: str, truth: int, requests: list[Event]) -> Iterator[Violation]:
    told, seen_ids, shown = None, set(), {}
    for request in requests:
        # A webhook's receiver acts once on each id.
        if not request["accepted"] or request["id"] in seen_ids:
            continue
        if request["id"]:
            seen_ids.add(request["id"])
        if request["root"]:
            shown[request["root"]] = request["states"][alert]
        if not request["is_edit"]:
            told = request["states"][alert]
    # An alert that came and went during an outage is rightly never mentioned.
    if told != truth and (told, truth) != (None, CLEARED):
        yield Violation("final-state", f"{name} ends on state {told} of {alert}, not {truth}")
    elif shown and truth not in shown.values():
        yield Violation("final-state", f"{name} has no first message that shows state {truth} of {alert}")


def violation(rule: str, request: Event, what: str) -> Violation:
    return Violation(rule, f"{request['destination']} at {request['at']:.2f}s: {request['states']} {what}")


def report(events: list[Event]) -> bool:
    """Prints the verdict, and returns whether the run passed."""
    run = Run(events)
    found = run.violations()
    if faults := Counter(event["kind"] for event in events if event["type"] == "fault"):
        print("faults:", dict(sorted(faults.items())))
    print("feed changes:", sum(event["type"] == "published" for event in events))
    figures = {event["name"]: event["value"] for event in events if event["type"] == "figure"}
    for name, value in sorted((dict(+run.figures) | figures).items()):
        print(f"{name}: {value}")
    for each in found[:30]:
        print(f"VIOLATION {each.rule}: {each.detail}")
    print(f"violations: {len(found)}")
    return not found and run.figures["messages"] > 0


if __name__ == "__main__":
    with open(sys.argv[1]) as lines:
        sys.exit(0 if report([json.loads(line) for line in lines]) else 1)
