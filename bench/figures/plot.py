"""Draws latency against load."""
import io
import re
from pathlib import Path
from typing import NamedTuple


class Point(NamedTuple):
    plans: float  # In a second.
    median: float  # In seconds.
    tail: float  # The 99th percentile.


def write_plot(curves: dict[str, list[Point]], path: Path) -> None:
    # Imported here, so that only a run that plots needs it.
    from matplotlib import figure, rc_context, ticker  # type: ignore[import]

    drawing = figure.Figure(figsize=(8, 3), layout="constrained")
    panels = drawing.subplots(1, len(curves), sharey=True, squeeze=False)[0]
    for panel, (name, points) in zip(panels, curves.items()):
        plans, medians, tails = zip(*points)
        panel.plot(plans, tails, "o--", label="99th percentile", color="#d55e00", markersize=4)
        panel.plot(plans, medians, "o-", label="median", color="#0072b2", markersize=4)
        panel.set(title=name, xlabel="plans a second", yscale="log", xlim=(0, None))
        panel.xaxis.set(major_locator=ticker.MaxNLocator(5), major_formatter=ticker.EngFormatter())
        panel.yaxis.set(major_locator=ticker.LogLocator(subs=(1, 3)),
                        minor_locator=ticker.NullLocator(),
                        major_formatter=ticker.EngFormatter(unit="s"))
        panel.grid(color="#dddddd")
    panels[0].set_ylabel("latency of a call")
    panels[0].legend(frameon=False)
    svg = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "htn"}):
        drawing.savefig(svg, format="svg",
                        metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    text = re.sub(r"(\d\.\d\d)\d+", r"\1", svg.getvalue())
    path.write_text(re.sub(r"\s+", " ", text).replace("> <", "><") + "\n", encoding="utf-8")
