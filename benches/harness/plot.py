"""Draws the comparisons of one run."""

import json
from pathlib import Path

from matplotlib.figure import Figure

PROGRAMS = ["floor", "alertmanager", "baseline", "linewatch"]
PANELS = [
    ("polls", "unchanged ms", "CPU per quiet poll, ms"),
    ("polls", "changed ms", "CPU per poll with a change, ms"),
    ("polls", "MiB", "Peak memory, MiB"),
    ("latency", "p95 ms", "Poll to message, p95, ms"),
    ("fan_out", "per s", "Webhooks a second (more is better)"),
]


def label(value: float) -> str:
    return f"{value:,.0f}" if value >= 20 else f"{value:.2f}"


def draw(results: Path) -> None:
    figure = Figure(figsize=(7, 5.5), layout="constrained")
    for row, (scenario, measure, title) in enumerate(PANELS, 1):
        figures = json.loads((results / f"{scenario}.json").read_text())
        names = [name for name in PROGRAMS if f"{name} {measure}" in figures]
        axes = figure.add_subplot(len(PANELS), 1, row)
        colours = ["#1f6feb" if name == "linewatch" else "#adb5bd" for name in names]
        bars = axes.barh(names, [figures[f"{name} {measure}"] for name in names], color=colours)
        axes.bar_label(bars, fmt=label, padding=3)
        axes.set_title(title, loc="left", fontsize=10)
        axes.margins(x=0.12)
        axes.set_xticks([])
        axes.set_frame_on(False)
    figure.savefig(results / "performance.png", dpi=100)
