"""Uses a ride's page, its feed and calendar, and the lobby's screen, as their readers would.

Usage: check_ride.py LINEWATCH CHROMIUM FOLDER_FOR_SCREENSHOTS
"""

import sys
import time
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import feedparser  # type: ignore[import-untyped]
import icalendar
from axe_playwright_python.sync_playwright import Axe  # type: ignore[import-untyped]
from playwright.sync_api import Browser, Page, expect, sync_playwright
from served import Service, assert_fits_sideways, feeds, new_folder, open_page, publish, text

PHONE = {"width": 360, "height": 740}
DESK = {"width": 1100, "height": 760}
WALL = {"width": 1920, "height": 1080}
RIDE = "operator=metro&from=Northgate&to=Ferry+Pier"
DAY = 86_400
# The operator lies where it is now between 8 and 9 in the morning.
ZONE = f"Etc/GMT{(time.gmtime().tm_hour - 8 + 14) % 24 - 14:+}"
HARBOUR = ["Northgate", "Mill Lane", "Central", "Old Market", "Customs House", "Ferry Pier"]
LINES = {
    "Harbour Line": (1, "0B6BCB", HARBOUR),
    "Garden Line": (1, "15803D", ["Orchard", "Central", "University", "Botanic Garden"]),
    "Ring Line": (0, "F2B705", ["Stadium", "Old Market", "Hospital", "Mill Lane"]),
    "Airport Line": (2, "7A3FBF", ["Central", "Exhibition Hall", "Airport"]),
    "7": (3, "", ["Hospital", "Hill Top"]),
    "12": (3, "", ["Orchard", "Stadium"]),
}
WORKS = "Track work: no trains between Old Market and Ferry Pier; use bus 12, or walk"
WORKS_TEXT = "Rails & sleepers are renewed. " + "Écoutez les annonces. " * 8 + "Sorry."
DELAY = "Delays of about 15 minutes after a signal fault at Central"


def write_timetable(folder: Path) -> Path:
    """A trip of each line leaves every 10 minutes, and takes 4 between stops."""
    names = sorted({stop for _, _, stops in LINES.values() for stop in stops})
    tables = {
        "agency": ["agency_name,agency_timezone", f"Harbour Metro,{ZONE}"],
        "routes": ["route_id,route_short_name,route_type,route_color"],
        "stops": ["stop_id,stop_name", *(f"{name},{name}" for name in names)],
        "trips": ["route_id,trip_id"],
        "stop_times": ["trip_id,stop_id,stop_sequence,departure_time"],
    }
    for line, (mode, colour, stops) in LINES.items():
        tables["routes"].append(f"{line},{line},{mode},{colour}")
        for start in range(6 * 60, 12 * 60, 10):
            tables["trips"].append(f"{line},{line} {start}")
            for index, stop in enumerate(stops):
                hour, minute = divmod(start + 4 * index, 60)
                tables["stop_times"].append(f"{line} {start},{stop},{index},{hour}:{minute:02}:00")
    folder.mkdir()
    for name, rows in tables.items():
        (folder / f"{name}.txt").write_text("\n".join(rows))
    return folder


def live_times() -> list[dict[str, Any]]:
    """Of the next trains, one is late and one is cancelled."""
    now = datetime.now(ZoneInfo(ZONE))
    first = (now.hour * 60 + now.minute) // 10 * 10 + 10
    updates = []
    for place, delay in enumerate([240, None, 0, 0]):
        trip = {"trip_id": f"Harbour Line {first + 10 * place}", "start_date": f"{now:%Y%m%d}"}
        call = {"stop_sequence": 0, "departure": {"delay": delay}}
        update: dict[str, object] = {"trip": trip, "stop_time_update": [call]}
        if delay is None:
            update = {"trip": trip | {"schedule_relationship": "CANCELED"}}
        updates.append({"id": str(place), "trip_update": update})
    return updates


class Camera:
    """Checks each page that it takes a picture of."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def take(self, page: Page, name: str) -> None:
        assert_fits_sideways(page)
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme="dark" if scheme == "dark" else "light")
            page.screenshot(path=self.folder / f"{name}-{scheme}.png", full_page=True)
            violations = Axe().run(page, options={"preload": False}).response["violations"]
            found = [(it["id"], node["html"]) for it in violations for node in it["nodes"]]
            assert not found, f"{name}, {scheme}: {found}"


def works_without_javascript(page: Page) -> None:
    page.get_by_label("From").fill("northgate")
    page.get_by_label("To", exact=True).fill("Fery Pier")
    page.keyboard.press("Enter")
    page.locator("#problem").get_by_role("link", name="Ferry Pier").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Northgate to Ferry Pier")
    expect(page.locator("#verdict")).to_contain_text("Clear")
    expect(page.locator("#stops-on-the-way li")).to_have_count(len(HARBOUR))
    expect(page.locator("#planned")).to_contain_text(WORKS)
    expect(page.locator("meta[http-equiv=refresh]")).to_have_count(1)


def offers_stops_while_typing(page: Page, camera: Camera) -> None:
    page.get_by_label("From").press_sequentially("nor")
    expect(page.locator("datalist option")).to_have_text(["Northgate"])
    camera.take(page, "form")
    page.get_by_label("From").fill("Northgate")
    page.get_by_label("To", exact=True).fill("Ferry Pier")
    page.get_by_role("button").click()


def bytes_loaded(page: Page) -> int:
    sizes = """["navigation", "resource"].flatMap(kind => performance.getEntriesByType(kind))
        .filter(it => it.initiatorType !== "fetch").map(it => it.decodedBodySize)"""
    return sum(page.evaluate(sizes))


def refreshes_by_itself(page: Page, service: Service, camera: Camera) -> None:
    expect(page.locator("#verdict")).to_contain_text("Clear")
    camera.take(page, "ride-clear")
    feeds["/trips"] = live_times()
    said = text("Trains wait for the signal at Central, and then go on slowly.")
    publish("Harbour Line", DELAY, "SIGNIFICANT_DELAYS", description_text=said)
    closed = "Old Market is closed after a power cut"
    selector = [{"route_id": "Ring Line", "stop_id": "Old Market"}]
    publish("Ring Line", closed, "NO_SERVICE", informed_entity=selector)
    expect(page.locator("#now")).to_contain_text(DELAY)
    expect(page.locator("#trains")).to_contain_text("Cancelled")
    expect(page.locator("#verdict")).to_contain_text("Minor disruption")
    expect(page.locator("#verdict")).to_contain_text("gets you to")
    camera.take(page, "ride")

    cut = publish("Harbour Line", "No trains between Central and Customs House", "NO_SERVICE")
    service.get_with(f"/ride?{RIDE}", "No trains between Central")
    page.reload()
    expect(page.locator("#stops-on-the-way .mark")).to_have_count(3)
    expect(page.locator("#verdict")).not_to_contain_text("gets you to")
    camera.take(page, "ride-cut")
    assert 10_000 < bytes_loaded(page) < 50_000, bytes_loaded(page)
    feeds["/alerts"].remove(cut)


def parsers_see_one_entry_that_changes(service: Service, works: dict[str, Any]) -> None:
    def read(words: str) -> tuple[Any, Any]:
        feed = feedparser.parse(service.get_with(f"/ride.atom?{RIDE}", words))
        assert feed.version == "atom10" and not feed.bozo, feed
        [entry] = [it for it in feed.entries if it.title == WORKS]
        calendar = icalendar.Calendar.from_ical(service.get_with(f"/ride.ics?{RIDE}", words))
        [event] = calendar.walk("VEVENT")
        assert not event.errors and event["SUMMARY"] == WORKS, event
        return entry, event

    entry, event = read("Rails")
    assert WORKS_TEXT in entry.content[0].value and WORKS_TEXT in event["DESCRIPTION"]
    [period] = works["alert"]["active_period"]
    assert [event.start.timestamp(), event.end.timestamp()] == [period["start"], period["end"]]

    later = {name: moment + DAY for name, moment in period.items()}
    works["alert"] |= {"active_period": [later], "description_text": text("Postponed by a day.")}
    new_entry, new_event = read("Postponed")
    assert new_entry.id == entry.id and new_entry.updated > entry.updated
    assert new_event["UID"] == event["UID"] and new_event["SEQUENCE"] > event["SEQUENCE"]
    assert new_event.start.timestamp() == later["start"]


def open_lobby(browser: Browser, service: Service, camera: Camera) -> Page:
    page = open_page(browser, f"{service.origin}/lobby", [], viewport=WALL)
    expect(page.locator(".lines > li")).to_have_count(len(LINES))
    assert page.evaluate("document.documentElement.scrollHeight <= innerHeight"), "it scrolls"
    camera.take(page, "lobby")
    return page


def main(binary: str, chromium: str, screenshots: str) -> None:
    start = int(time.time()) // 3600 * 3600 + 3 * DAY
    period = [{"start": start, "end": start + 10 * 3600}]
    said = text(WORKS_TEXT)
    works = publish(
        "Harbour Line", WORKS, "NO_SERVICE", active_period=period, description_text=said
    )
    publish("7", "Bus 7 is diverted round the market", description_text=text("Until noon."))
    feeds["/trips"] = []
    camera = Camera(screenshots)
    expect.set_options(timeout=60_000)
    errors: list[str] = []

    with new_folder() as folder, sync_playwright() as playwright:
        keys = f"""
            name = "Harbour Metro"
            gtfs = "{write_timetable(folder / "gtfs")}"
            trip_updates = "{{feeds}}/trips"
            trip_interval = "1s"
        """
        service = Service(binary, folder, keys)
        form = f"{service.origin}/ride"
        browser = playwright.chromium.launch(executable_path=chromium)
        with service.running():
            service.get_with(f"/api/v1/ride?{RIDE}", '"verdict":"clear"')
            works_without_javascript(
                open_page(browser, form, [], viewport=PHONE, java_script_enabled=False)
            )
            parsers_see_one_entry_that_changes(service, works)
            page = open_page(browser, form, errors, viewport=PHONE, device_scale_factor=2)
            offers_stops_while_typing(page, camera)
            refreshes_by_itself(page, service, camera)
            service.get_with(f"/api/v1/ride?{RIDE}", '"past_incidents":[{')
            camera.take(open_page(browser, service.origin, errors, viewport=DESK), "board")
            camera.take(open_page(browser, service.origin, errors, viewport=PHONE), "board-phone")
            lobby = open_lobby(browser, service, camera)
            assert not errors, errors

        # With its server gone, the screen must not go on saying that lines are clear.
        expect(lobby.get_by_role("alert")).to_contain_text("Out of date")
        expect(lobby.get_by_text("Clear").first).to_be_hidden()
        with service.running():
            expect(lobby.locator("#stale")).to_be_empty()
            expect(lobby.get_by_text("Clear").first).to_be_visible()
    print(f"A ride's pages work in Chromium. Screenshots are in {screenshots}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
