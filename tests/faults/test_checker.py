"""Each of the checker's rules fails on a log that was doctored to break it."""

import unittest
from typing import Any

from checker import CLEARED, SHIFTS, Event, Run
from operators import CANCELLED, LATE, ON_TIME


def request(at: float, state: int, **changes: Any) -> Event:
    return {
        "type": "request", "at": at, "destination": "d", "sender": "p", "states": {"a": state}, "id": None, "body": "",
        "root": None, "is_edit": False, "accepted": True, "acknowledged": True, "retry_after": 0, "until": at,
        "thread": None,
    } | changes  # fmt: skip


def fault(kind: str, start: float, end: float, process: str = "p") -> Event:
    return {"type": "fault", "kind": kind, "start": start, "end": end, "processes": [process]}


def broken_rules(*events: Event, last_state: int = CLEARED) -> set[str]:
    """The feed lists version 1 at 0 s and version 2 at 20 s. If the alert ends, its third miss is at 42 s."""
    polls: list[tuple[int, dict[str, int]]] = [(0, {"a": 1}), (20, {"a": 2})]
    if last_state == CLEARED:
        polls += [(40, {}), (41, {}), (42, {})]
    log: list[Event] = [
        {"type": "destination", "id": "d", "feeds": ["f"]},
        {"type": "published", "feed": "f", "alert": "a", "state": last_state},
        *({"type": "served", "feed": "f", "at": at, "alerts": alerts} for at, alerts in polls),
    ]
    return {each.rule for each in Run([*log, *events]).violations()}


NEW, UPDATE, OVER = request(1, 1), request(21, 2), request(43, CLEARED)


class Rules(unittest.TestCase):
    def test_a_true_story_passes(self) -> None:
        self.assertEqual(broken_rules(NEW, UPDATE, OVER), set())
        self.assertEqual(broken_rules(), set())

    def test_a_lost_message_is_noticed(self) -> None:
        self.assertEqual(broken_rules(NEW, UPDATE), {"final-state"})
        self.assertEqual(broken_rules(NEW, last_state=2), {"final-state"})
        self.assertEqual(broken_rules(last_state=2), {"final-state"})
        self.assertEqual(broken_rules(NEW, OVER | {"accepted": False}), {"final-state"})

    def test_a_first_message_left_unedited_is_noticed(self) -> None:
        root = NEW | {"root": "1.0"}
        self.assertEqual(broken_rules(root, OVER), {"final-state"})
        self.assertEqual(broken_rules(root, OVER, request(44, CLEARED, root="1.0", is_edit=True)), set())

    def test_an_all_clear_before_the_third_miss_is_false(self) -> None:
        self.assertEqual(broken_rules(NEW, request(41.5, CLEARED)), {"false-all-clear"})

    def test_news_that_no_followed_feed_gave_is_unfounded(self) -> None:
        for doctored in (request(5, 2), request(5, 1, states={"b": 1}), request(5, 1, states={})):
            self.assertEqual(broken_rules(NEW, doctored, OVER), {"unfounded"})

    def test_a_reminder_must_be_of_what_the_feed_said(self) -> None:
        self.assertEqual(broken_rules(NEW, OVER | {"reminders": {"a": 2}}), set())
        self.assertEqual(broken_rules(NEW, OVER | {"reminders": {"a": 3}}), {"unfounded"})

    def test_a_repeat_needs_a_fault_that_hit_its_sender_at_the_time(self) -> None:
        story = (NEW, request(10, 1, sender="q"), OVER)
        self.assertEqual(broken_rules(*story), {"repeated"})
        self.assertEqual(broken_rules(*story, fault("kill", 1.1, 1.1)), set())
        self.assertEqual(broken_rules(*story, fault("kill", 1.1, 1.1, "other")), {"repeated"})
        self.assertEqual(broken_rules(*story, fault("kill", 6, 6)), {"repeated"})

    def test_a_request_that_hangs_is_in_flight_until_it_is_given_up(self) -> None:
        hung = request(1, 1, id="x", acknowledged=False)
        rest = (request(9, 1, id="x", sender="q"), request(17, 1, id="y", sender="q"), OVER, fault("freeze", 6, 9))
        self.assertEqual(broken_rules(hung, *rest), {"repeated"})
        self.assertEqual(broken_rules(hung | {"until": 16}, *rest), set())

    def test_one_lost_answer_excuses_one_repeat(self) -> None:
        unanswered = NEW | {"acknowledged": False}
        self.assertEqual(broken_rules(unanswered, request(5, 1), OVER), set())
        self.assertEqual(broken_rules(unanswered, request(5, 1), request(6, 1), OVER), {"repeated"})

    def test_only_a_request_in_flight_may_be_late_and_it_must_be_put_right(self) -> None:
        told, late, frozen = UPDATE | {"sender": "q"}, request(30, 1), fault("freeze", 1, 30)
        again = request(31, 2, sender="q")
        self.assertEqual(broken_rules(told, late, OVER), {"out-of-order"})
        self.assertEqual(broken_rules(told, late, frozen, last_state=2), {"final-state"})
        self.assertEqual(broken_rules(told, late, again, frozen, last_state=2), set())

    def test_a_webhook_is_retried_with_the_same_id_and_body(self) -> None:
        unanswered = request(1, 1, id="x", acknowledged=False)
        self.assertEqual(broken_rules(unanswered, request(5, 1, id="x"), OVER), set())
        self.assertEqual(broken_rules(unanswered, request(5, 1, id="x", body="new"), OVER), {"retry-changed"})
        self.assertEqual(broken_rules(unanswered, request(5, 1, id="y"), OVER), {"retry-missing", "repeated"})

    def test_a_retry_must_wait_as_told(self) -> None:
        throttled = request(1, 1, accepted=False, acknowledged=False, retry_after=3)
        self.assertEqual(broken_rules(throttled, request(3, 1), OVER), {"retry-after"})
        self.assertEqual(broken_rules(throttled, request(4, 1), OVER), set())

    def test_a_destination_that_follows_nothing_is_told_nothing(self) -> None:
        self.assertEqual(broken_rules(request(1, 1, destination="stranger")), {"unfounded"})

    def test_a_complaint_fails_the_run(self) -> None:
        self.assertEqual(broken_rules({"type": "complaint", "text": "a1 panicked"}), {"process"})

    def test_later_messages_stay_in_the_thread(self) -> None:
        first = NEW | {"thread": "t"}
        self.assertEqual(broken_rules(first, OVER | {"thread": "t"}), set())
        self.assertEqual(broken_rules(first, OVER | {"thread": "u"}), {"thread-changed"})
        self.assertEqual(broken_rules(first, UPDATE | {"thread": "u"}, last_state=2), {"thread-changed"})

    def test_only_a_first_message_that_was_not_recorded_loses_its_thread(self) -> None:
        first, last = NEW | {"thread": "t"}, OVER | {"thread": "u"}
        self.assertEqual(broken_rules(first | {"acknowledged": False}, last), set())
        self.assertEqual(broken_rules(first, last, fault("kill", 1.1, 1.1)), set())
        self.assertEqual(broken_rules(first, last, fault("kill", 10, 10)), {"thread-changed"})


class Restores(unittest.TestCase):
    """The dump is taken at 10 s, and restored at 30 s."""

    @staticmethod
    def broken(between: Event, *after: Event) -> set[str]:
        dumped, restored = {"type": "dumped", "at": 10}, {"type": "restored", "at": 30}
        return broken_rules(request(1, 1, id="x", thread="t"), dumped, between, restored, *after, last_state=2)

    def test_what_was_told_after_the_dump_is_told_once_more(self) -> None:
        told, again = request(21, 2, id="y", thread="t"), request(31, 2, id="z", thread="t")
        self.assertEqual(self.broken(told, again), set())
        self.assertEqual(self.broken(told), {"final-state"})
        self.assertEqual(self.broken(told, again, again | {"at": 32, "id": "w"}), {"repeated"})

    def test_what_the_dump_holds_is_not_told_again_and_keeps_its_thread(self) -> None:
        told, again = request(21, 2, id="y", thread="t"), request(32, 2, id="z", thread="t")
        self.assertEqual(self.broken(told, request(31, 1, id="w", thread="t"), again), {"repeated"})
        self.assertEqual(self.broken(told, again | {"thread": "u"}), {"thread-changed"})

    def test_an_id_used_after_the_dump_never_returns_with_other_news(self) -> None:
        told = request(21, 2, id="y", thread="t")
        self.assertEqual(self.broken(told, told | {"at": 31, "body": "other"}), {"retry-changed"})


class Trains(unittest.TestCase):
    @staticmethod
    def broken(polls: list[int | None], truth: int, *requests: Event) -> set[str]:
        """One poll every 10 s, from 0 s. None is a poll that leaves the train out."""
        rides = [{} if state is None else {"a": state} for state in polls]
        log: list[Event] = [
            {"type": "destination", "id": "d", "feeds": ["a"]},
            {"type": "published", "feed": "a", "alert": "a", "state": truth},
            *({"type": "predicted", "at": 10 * number, "rides": each} for number, each in enumerate(rides)),
        ]
        return {each.rule for each in Run([*log, *requests]).violations()}

    def test_trouble_is_told_once(self) -> None:
        self.assertEqual(self.broken([ON_TIME, LATE], LATE, request(11, LATE)), set())
        self.assertEqual(self.broken([ON_TIME, LATE], LATE), {"final-state"})
        self.assertEqual(self.broken([LATE, CANCELLED], CANCELLED, request(1, LATE)), {"final-state"})
        self.assertEqual(self.broken([LATE], LATE, request(1, LATE), request(9, LATE)), {"repeated"})
        self.assertEqual(self.broken([ON_TIME, LATE], LATE, request(1, LATE)), {"unfounded"})

    def test_a_recovery_takes_two_polls_that_list_the_train(self) -> None:
        told = (request(1, LATE), request(21, CLEARED))
        self.assertEqual(self.broken([LATE, CLEARED, CLEARED], CLEARED, *told), set())
        self.assertEqual(self.broken([LATE, LATE, CLEARED, CLEARED], CLEARED, *told), {"false-all-clear"})
        self.assertEqual(self.broken([LATE, None, None], CLEARED, *told), {"false-all-clear"})


class Changes(unittest.TestCase):
    @staticmethod
    def broken(commutes: list[int], *changes: tuple[str, int, int]) -> set[str]:
        """Each change is its kind, its minutes and how often it was confirmed."""
        log: list[Event] = [{"type": "kept", "who": "u", "commutes": commutes}]
        for number, (kind, minutes, confirmations) in enumerate(changes):
            log.append({"type": "asked", "at": 0, "change": number, "who": "u", "kind": kind, "minutes": minutes})
            log += [{"type": "confirmed", "change": number}] * confirmations
        return {each.rule for each in Run(log).violations()}

    def test_a_confirmed_subscription_is_there_once(self) -> None:
        self.assertEqual(self.broken([0], ("add", 0, 1)), set())
        self.assertEqual(self.broken([], ("add", 0, 1)), {"change-lost"})
        self.assertEqual(self.broken([0, 0], ("add", 0, 1)), {"change-doubled"})
        self.assertEqual(self.broken([0], ("add", 0, 2)), {"change-doubled"})

    def test_one_that_was_not_confirmed_is_there_once_at_most(self) -> None:
        self.assertEqual(self.broken([], ("add", 0, 0)), set())
        self.assertEqual(self.broken([0], ("add", 0, 0)), set())
        self.assertEqual(self.broken([0, 0], ("add", 0, 0)), {"change-doubled"})

    def test_a_confirmed_removal_lasts(self) -> None:
        self.assertEqual(self.broken([], ("add", 0, 1), ("remove", 0, 1)), set())
        self.assertEqual(self.broken([0], ("add", 0, 1), ("remove", 0, 1)), {"change-lost"})

    def test_each_shift_is_told_apart_in_their_sum(self) -> None:
        shifts = [("shift", minutes, 1) for minutes in SHIFTS]
        self.assertEqual(self.broken([sum(SHIFTS)], *shifts), set())
        for minutes in SHIFTS:
            self.assertEqual(self.broken([sum(SHIFTS) - minutes], *shifts), {"change-lost"})
            self.assertEqual(self.broken([sum(SHIFTS) + minutes], *shifts), {"change-doubled"})


if __name__ == "__main__":
    unittest.main()
