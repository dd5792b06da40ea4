"""Checks linewatch against Slack's own SDK and manifest schema.

Usage: check_slack.py BINARY FOLDER
FOLDER has the messages and views that the tests' stand-in accepted.
"""

import http.client
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import jsonschema
from slack_sdk.errors import SlackObjectFormationError
from slack_sdk.models.blocks import Block
from slack_sdk.models.views import View
from slack_sdk.signature import SignatureVerifier

SIGNING_SECRET = "0123456789abcdef"
URL = "https://linewatch.example"
LISTENING = re.compile(r"listening.*http://127\.0\.0\.1:(\d+)\D")
BROKEN_BLOCKS = [
    {"type": "header", "text": {"type": "plain_text", "text": "x" * 151}},
    {
        "type": "actions",
        "elements": [{"type": "button", "text": {"type": "plain_text", "text": "x" * 76}}],
    },
    {"type": "no_such_block"},
]


def fault_in(surface: dict[str, Any]) -> str | None:
    """What the SDK finds wrong with a message or a view."""
    try:
        for block in surface["blocks"]:
            parsed = Block.parse(block)
            if parsed is None:
                return f"unknown block type {block.get('type')}"
            parsed.to_dict()
        if "type" in surface:
            View(**surface).to_dict()
    except (SlackObjectFormationError, TypeError) as error:
        return str(error)
    return None


def check_blocks(folder: Path) -> None:
    if not all(fault_in({"blocks": [block]}) for block in BROKEN_BLOCKS):
        sys.exit("the SDK passed a broken block, so it proves nothing")
    kinds: Counter[str] = Counter()
    for path in sorted(folder.glob("*.json")):
        surface = json.loads(path.read_text())
        if fault := fault_in(surface):
            sys.exit(f"{fault}: {surface}")
        kinds[surface.get("type", "message")] += 1
    if missing := {"message", "modal", "home"} - kinds.keys():
        sys.exit(f"the tests produced no {' or '.join(sorted(missing))}")
    print(f"blocks: the SDK accepts {dict(kinds)}")


@contextmanager
def service(binary: str) -> Iterator[int]:
    """Runs linewatch and gives its port. A URL check needs no Slack and no database."""
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "linewatch.toml")
        log = Path(folder, "log")
        config.write_text(
            '[server]\nlisten = "127.0.0.1:0"\n'
            f'[database]\nurl = "postgresql:///none?host={folder}&user=none"\n'
            f'[slack]\nbot_token = "xoxb-none"\nsigning_secret = "{SIGNING_SECRET}"\n'
            'api_url = "http://127.0.0.1:0/api"\n'
            '[[operators]]\nid = "metro"\nurl = "http://127.0.0.1:0/alerts"\n'
        )
        command = [binary, "run", "--config", str(config)]
        with log.open("w") as stderr, subprocess.Popen(command, stderr=stderr, env={}) as process:
            try:
                deadline = time.monotonic() + 60
                while not (found := LISTENING.search(log.read_text())):
                    if process.poll() is not None or time.monotonic() > deadline:
                        sys.exit(f"linewatch did not start: {log.read_text()}")
                    time.sleep(0.05)
                yield int(found[1])
            finally:
                process.kill()


def verify_url(port: int, secret: str) -> tuple[int, str]:
    body = json.dumps(
        {"type": "url_verification", "challenge": "say-this", "token": "é"}, ensure_ascii=False
    )
    timestamp = str(int(time.time()))
    signature = SignatureVerifier(secret).generate_signature(timestamp=timestamp, body=body)
    headers = {
        "Content-Type": "application/json",
        "X-Slack-Request-Timestamp": timestamp,
        "X-Slack-Signature": signature or "",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/slack/events", body.encode(), headers)
    response = connection.getresponse()
    return response.status, response.read().decode()


def check_signatures(binary: str) -> None:
    with service(binary) as port:
        status, body = verify_url(port, SIGNING_SECRET)
        forged_status, _ = verify_url(port, "another")
    if status != 200 or "say-this" not in body:
        sys.exit(f"the SDK's signature got {status} {body}")
    if forged_status != 401:
        sys.exit(f"a signature with another secret got {forged_status}")
    print("signatures: the SDK's is accepted, and one with another secret is refused")


def check_manifests(binary: str) -> None:
    shared = os.environ.get("LINEWATCH_SHARED")
    if not shared:
        print("manifests: skipped, since LINEWATCH_SHARED is not set")
        return
    schema = json.loads(Path(shared, "apis/schemas/slack-manifest-1.0.0.schema.json").read_text())
    for flags in ([], ["--url", URL], ["--url", URL, "--oauth"]):
        manifest = subprocess.check_output([binary, "slack-manifest", *flags])
        jsonschema.validate(json.loads(manifest), schema)
    print("manifests: valid for Socket Mode, HTTP and OAuth")


def main() -> None:
    binary, folder = sys.argv[1:]
    check_blocks(Path(folder))
    check_signatures(binary)
    check_manifests(binary)


if __name__ == "__main__":
    main()
