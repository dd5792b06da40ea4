"""Runs linewatch on feeds that a check makes up, for the checks that read its pages."""

import json
import socket
import subprocess
import tempfile
import threading
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, ConsoleMessage, Page

# The entities of each feed, by its path. A path that is missing answers 503.
feeds: dict[str, list[dict[str, Any]]] = {"/alerts": []}


def text(words: str) -> dict[str, object]:
    return {"translation": [{"text": words}]}


def publish(route: str, header: str, effect: str = "DETOUR", **more: object) -> dict[str, Any]:
    """Returns the entity, which the caller may change or remove."""
    alert = {
        "header_text": text(header),
        "description_text": text(f"More about this: {header}"),
        "url": text("javascript:alert(3)"),
        "effect": effect,
        "informed_entity": [{"route_id": route}],
    }
    entity = {"id": str(time.monotonic_ns()), "alert": alert | more}
    feeds["/alerts"].append(entity)
    return entity


class Feed(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        entities = feeds.get(self.path)
        self.send_response(503 if entities is None else 200)
        self.end_headers()
        header = {"gtfs_realtime_version": "2.0", "timestamp": int(time.time())}
        self.wfile.write(json.dumps({"header": header, "entity": entities}).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


class Service:
    def __init__(self, binary: str, folder: Path, operator_keys: str) -> None:
        """`{feeds}` in the keys stands for the address of the feeds."""
        server = ThreadingHTTPServer(("127.0.0.1", 0), Feed)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        feeds_origin = f"http://127.0.0.1:{server.server_port}"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.binary = binary
        self.origin = f"http://{address}"
        self.config = folder / "linewatch.toml"
        self.config.write_text(f"""
            server.listen = "{address}"
            database.data_dir = "{folder}/data"
            [[operators]]
            id = "metro"
            url = "{feeds_origin}/alerts"
            interval = "1s"
            {operator_keys.format(feeds=feeds_origin)}
        """)

    @contextmanager
    def running(self) -> Iterator[None]:
        command = [self.binary, "--log-level", "error", "run", "--config", str(self.config)]
        process = subprocess.Popen(command)
        try:
            self.get_with("/", "/incidents/")
            yield
        finally:
            process.terminate()
            process.wait()

    def get_with(self, path: str, words: str) -> bytes:
        """Waits until the answer holds the words."""
        deadline = time.monotonic() + 90
        while time.monotonic() < deadline:
            with suppress(OSError), urllib.request.urlopen(self.origin + path, timeout=20) as got:
                body: bytes = got.read()
                if words.encode() in body:
                    return body
            time.sleep(0.1)
        raise AssertionError(f"{path} never said {words!r}")


@contextmanager
def new_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        # Under root, PostgreSQL runs as another user.
        Path(name).chmod(0o755)
        yield Path(name)


def open_page(browser: Browser, url: str, errors: list[str], **options: Any) -> Page:
    def note_problem(message: ConsoleMessage) -> None:
        if message.type in ("error", "warning"):
            errors.append(message.text)

    page = browser.new_page(**options)
    page.on("console", note_problem)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("dialog", lambda dialog: errors.append(f"a dialog opened: {dialog.message}"))
    page.goto(url)
    return page


def assert_fits_sideways(page: Page) -> None:
    fits = page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert fits, f"{page.url} scrolls sideways"
    clipped = page.evaluate(
        "[...document.querySelectorAll('.card')].some(c => c.scrollWidth > c.clientWidth)"
    )
    assert not clipped, f"{page.url} cuts text off"
