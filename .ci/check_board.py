"""Uses the status board as a reader would. Usage: check_board.py LINEWATCH CHROMIUM"""

import json
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

# linewatch strips the real tag and decodes the entities, so markup is what reaches the board.
HOSTILE = (
    "<b>Odd</b> &lt;img src=x onerror=alert(1)&gt; &lt;script&gt;alert(2)&lt;/script&gt; "
    + "W" * 150
)
alerts: list[dict[str, object]] = []


def publish(route: str, header: str, effect: str = "DETOUR") -> None:
    def text(words: str) -> dict[str, object]:
        return {"translation": [{"text": words}]}

    alert = {
        "header_text": text(header),
        "description_text": text(f"More about this: {header}"),
        "url": text("javascript:alert(3)"),
        "effect": effect,
        "informed_entity": [{"route_id": route}],
    }
    alerts.append({"id": str(len(alerts)), "alert": alert})


class Feed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        feed = {"header": {"gtfs_realtime_version": "2.0"}, "entity": alerts}
        self.wfile.write(json.dumps(feed).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def write_config(folder: Path, feed_port: int) -> str:
    """Returns the board's address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    (folder / "linewatch.toml").write_text(f"""
        server.listen = "{address}"
        database.data_dir = "{folder}/data"
        [[operators]]
        id = "metro"
        url = "http://127.0.0.1:{feed_port}/"
        interval = "1s"
    """)
    return f"http://{address}"


@contextmanager
def running(binary: str, folder: Path, origin: str) -> Iterator[None]:
    config = folder / "linewatch.toml"
    process = subprocess.Popen([binary, "--log-level", "warn", "run", "--config", config])
    try:
        deadline = time.monotonic() + 90
        while not shows_incidents(origin):
            assert process.poll() is None, "linewatch exited"
            assert time.monotonic() < deadline, "the board did not come up"
            time.sleep(0.1)
        yield
    finally:
        process.terminate()
        process.wait()


def shows_incidents(origin: str) -> bool:
    with suppress(OSError), urllib.request.urlopen(origin, timeout=20) as response:
        return b"/incidents/" in response.read()
    return False


def open_phone(
    browser: Browser, origin: str, errors: list[str], *, javascript: bool = True
) -> Page:
    def note_problem(message: ConsoleMessage) -> None:
        if message.type in ("error", "warning"):
            errors.append(message.text)

    page = browser.new_page(viewport={"width": 320, "height": 640}, java_script_enabled=javascript)
    page.on("console", note_problem)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("dialog", lambda dialog: errors.append(f"a dialog opened: {dialog.message}"))
    page.goto(origin)
    return page


def feed_text_stays_text_and_fits_a_phone(page: Page, origin: str) -> None:
    incident = page.get_by_role("link", name="<script>alert(2)</script>").get_attribute("href")
    for path in (incident, "/operators", "/?q=%22%3E%3Cimg+src%3Dx%3E", "/"):
        response = page.goto(f"{origin}{path}")
        assert response and "default-src 'none'" in response.headers["content-security-policy"]
        expect(page.locator("main :is(img, script, [href^=javascript])")).to_have_count(0)
        fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert fits, f"{path} scrolls sideways"
        clipped = page.evaluate(
            "[...document.querySelectorAll('.card')].some(c => c.scrollWidth > c.clientWidth)"
        )
        assert not clipped, f"{path} cuts text off"


def works_by_keyboard_without_javascript(page: Page) -> None:
    expect(page.locator("meta[http-equiv=refresh]")).to_have_count(1)
    page.get_by_role("searchbox").fill("swing bridge")
    page.keyboard.press("Enter")
    expect(page.locator(".incidents > li")).to_have_count(1)
    page.get_by_role("link", name="Swing bridge").press("Enter")
    expect(page.get_by_role("heading", name="Timeline")).to_be_visible()


def updates_without_disturbing_the_reader(page: Page) -> None:
    page.get_by_role("searchbox").fill("half a wor")
    row = page.locator(".incidents > li", has_text="Bus 5 ")
    row.evaluate("row => row.scrollIntoView()")
    row.locator("summary").press("Enter")
    top = row.evaluate("row => row.getBoundingClientRect().top")

    publish("Red", "Flooding has closed the tunnel", "NO_SERVICE")
    expect(page.locator(".incidents > li").first).to_contain_text("Flooding")
    expect(row.locator("summary")).to_be_focused()
    expect(row.get_by_text("More about this")).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("half a wor")
    new_top = row.evaluate("row => row.getBoundingClientRect().top")
    assert abs(new_top - top) < 2, "the page jumped"


def main(binary: str, chromium: str) -> None:
    publish("<img src=x>" + "M" * 60, HOSTILE, "SIGNIFICANT_DELAYS")
    publish("Blue", "Swing bridge stuck open", "SIGNIFICANT_DELAYS")
    for number in range(12):
        publish(str(number), f"Bus {number} is diverted")
    feed = ThreadingHTTPServer(("127.0.0.1", 0), Feed)
    threading.Thread(target=feed.serve_forever, daemon=True).start()
    expect.set_options(timeout=60_000)
    errors: list[str] = []

    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        # Under root, PostgreSQL runs as another user.
        folder.chmod(0o755)
        origin = write_config(folder, feed.server_port)
        browser = playwright.chromium.launch(executable_path=chromium)
        with running(binary, folder, origin):
            works_by_keyboard_without_javascript(
                open_phone(browser, origin, errors, javascript=False)
            )
            page = open_phone(browser, origin, errors)
            feed_text_stays_text_and_fits_a_phone(page, origin)
            updates_without_disturbing_the_reader(page)
            assert not errors, errors

        expect(page.get_by_role("alert")).to_contain_text("Out of date")
        expect(page.get_by_role("alert")).to_be_in_viewport()
        expect(page.locator("main")).to_have_css("filter", re.compile("grayscale"))
        with running(binary, folder, origin):
            expect(page.locator("#stale")).to_be_empty()
    print("The board works in Chromium.")


if __name__ == "__main__":
    main(*sys.argv[1:])
