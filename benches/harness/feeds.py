"""Invented GTFS-Realtime feeds, shaped like a large operator's."""

import random
import time
from collections.abc import Iterable

SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def varint(number: int) -> bytes:
    if number < 128:
        return bytes([number])
    return bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: bytes | str | int) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def prose(seed: str, words: int) -> str:
    """Unlike any other seed's, so that no two alerts are taken for one incident."""
    chance = random.Random(seed)
    return (
        " ".join("".join(chance.choices(SYLLABLES, k=3)) for _ in range(words)).capitalize() + "."
    )


def entity(name: str, route: str, version: int = 0, stops: int = 2, words: int = 20) -> bytes:
    def translated(number: int, text: str) -> bytes:
        return field(number, field(1, field(1, text) + field(2, "en")))

    # The field numbers are those of gtfs-realtime.proto.
    selector = field(1, "agency") + field(2, route) + field(3, 3)
    active_period = field(1, field(1, 1_700_000_000))
    significant_delays = field(7, 3)
    alert = active_period + significant_delays
    alert += b"".join(field(5, selector + field(5, f"stop-{name}-{stop}")) for stop in range(stops))
    header = f"{prose(name, 10)} Delays of {5 + version} minutes."
    description = prose(name * 2, words)
    alert += translated(10, header) + translated(11, description)
    return field(2, field(1, name) + field(5, alert))


def large_entity(number: int, version: int = 0) -> bytes:
    """99 of these make 143 KB."""
    return entity(f"a{number}", f"route{number % 40}", version, stops=31, words=40)


def copy_for(feed_number: int, entities: bytes) -> bytes:
    """Changes the agency, since linewatch would keep equal alerts of two feeds only once."""
    return entities.replace(b"agency", b"a%05d" % feed_number)


def feed(entities: Iterable[bytes]) -> bytes:
    return field(1, field(1, "2.0") + field(3, int(time.time()))) + b"".join(entities)
