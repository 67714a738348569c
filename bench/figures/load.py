"""Latency against load, up to the most that the server answers."""
from functools import partial

from figures.plot import Point, write_plot
from figures.rig import Rig, domain_file
from figures.table import Table, duration, number

SHARES = (0.1, 0.25, 0.4, 0.55, 0.7, 0.85)  # Of the peak.
CALLERS = 16
SECONDS = 1.5
CALLS = (("Plan", 1), ("PlanBatch of 1,000", 1000))


def run(rig: Rig) -> None:
    soldier = domain_file("soldier")
    unit = rig.yardstick()
    table = Table(f"Calls of soldier at random times, without the cache; H is {duration(unit)}",
                  "Call", "Of the peak", "Plans a second", "Median", "Median, in H", "99%",
                  "Server CPU a call", first_width=18, width=8)
    problems = rig.write(rig.workload("soldier", rig.count(4096)))
    curves: dict[str, list[Point]] = {}
    with rig.server(soldier) as server:
        for name, agents in (call for call in CALLS if rig.wants(call[0])):
            load = partial(rig.probe, "load", soldier, SECONDS, problems=problems, callers=CALLERS,
                           address=server.grpc, pid=server.process.pid,
                           agents=agents > 1 and agents)
            peak = load()
            for share in (*SHARES, 1):
                got = load(rate=share * peak["rate"]) if share < 1 else peak
                point = Point(got["rate"] * agents, got["p50"], got["p99"])
                table.row(name, f"{share:.0%}", f"{point.plans:,.0f}", duration(point.median),
                          number(point.median / unit), duration(point.tail), duration(got["cpu"]))
                if share < 1:  # At the peak calls are not due at any time, so none is late.
                    curves.setdefault(name, []).append(point)
    if rig.plot and curves:
        write_plot(curves, rig.plot)
