"""Validates Adaptive Cards and a Teams app package: teams_schemas.py SCHEMAS CARDS PACKAGE"""

import json
import sys
import zipfile
from pathlib import Path
from typing import Any

from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for

# If the cards lack one of these, the tests have stopped showing us a kind of card.
EXPECTED_ELEMENTS = ("Action.Execute", "Action.OpenUrl", "Input.ChoiceSet")


def schema_problems(schema: Any, document: Any) -> list[str]:
    error = best_match(validator_for(schema)(schema).iter_errors(document))
    return [] if error is None else [f"{error.json_path}: {error.message}"]


def card_problems(schema: Any, card: dict[str, Any]) -> list[str]:
    # The schema accepts an empty object, and does not know the Teams extension.
    if card.get("type") != "AdaptiveCard" or card.get("version") != "1.4" or not card.get("body"):
        return ["not an Adaptive Card 1.4 with a body"]
    return schema_problems(schema, {key: value for key, value in card.items() if key != "msteams"})


def main(schemas: Path, folder: Path, package: Path) -> int:
    card_schema = json.loads((schemas / "adaptive-card-1.4.schema.json").read_bytes())
    cards = sorted({path.read_text(encoding="utf-8") for path in folder.glob("*.json")})
    problems = [
        f"no card has {name}"
        for name in EXPECTED_ELEMENTS
        if not any(name in card for card in cards)
    ]
    for card in cards:
        problems += [
            f"{problem}\n  in {card}" for problem in card_problems(card_schema, json.loads(card))
        ]

    with zipfile.ZipFile(package) as archive:
        manifest = json.loads(archive.read("manifest.json"))
    version = manifest["manifestVersion"]
    manifest_schema = json.loads((schemas / f"teams-manifest-{version}.schema.json").read_bytes())
    problems += [f"manifest: {problem}" for problem in schema_problems(manifest_schema, manifest)]

    print("\n".join(problems) or f"{len(cards)} different cards and the manifest are valid")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
