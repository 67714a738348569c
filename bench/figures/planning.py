"""Each workload's time for a plan, and a peer's."""
import json
from dataclasses import dataclass
from pathlib import Path

from figures.rig import Rig, domain_file, name_of, output_of, world_once
from figures.table import Table, duration, number

BATCH = 1000
SOLDIERS = 131072


@dataclass(frozen=True)
class Row:
    name: str
    count: int

    @property
    def workload(self) -> str:
        return self.name.removesuffix("-grpc")


ROWS = (
    Row("soldier", SOLDIERS),
    Row("soldier-grpc", SOLDIERS),
    Row("crafting", 256),
    Row("backtrack", 1),
    Row("blocks20", 16),
    Row("blocks200", 16),
    Row("blind", 1),
    Row("cover", 256),
    Row("tasks500", 4096),
)


def time_row(rig: Rig, row: Row, problems: Path) -> tuple[float, float]:
    """A plan's time and its mean number of steps."""
    domain = rig.domain_of(row.workload)
    options = (problems, "--no-cache", "--format", "json")
    if row.name.endswith("-grpc"):
        with rig.server(domain) as server:
            output = rig.htn("bench", name_of(domain), *options, "--server", server.grpc,
                             "--batch", str(BATCH))
    else:
        output = rig.htn("bench", domain, *options)
    report = json.loads(output)
    return report["ns_per_plan"] * 1e-9, report["mean_steps"]


def time_market(rig: Rig) -> tuple[float, float]:
    count = rig.count(BATCH)
    problems = rig.write(world_once(rig.workload("market", count)))
    with rig.server(domain_file("routes")) as server:
        figures = rig.probe("batch", domain_file("routes"), 1, problems=problems, agents=count,
                            address=server.grpc)
    return figures["time"], figures["steps"]


def time_peer(rig: Rig, peer: Path, problems: Path) -> tuple[float, float]:
    *plans, nanoseconds = output_of(peer, problems).splitlines()
    ours = rig.htn("plan", domain_file("soldier"), problems).removesuffix("\n\n").split("\n\n")
    if [plan.split() for plan in plans] != [plan.split() for plan in ours]:
        raise ValueError(f"{peer} gives other plans than htn")
    return float(nanoseconds) * 1e-9, sum(len(plan.split()) for plan in plans) / len(plans)


def run(rig: Rig) -> None:
    table = Table("A plan, without the cache", "Workload", "Steps", "Time", "H", "In H",
                  first_width=14)

    def show(name: str, time: float, steps: float) -> None:
        unit = rig.yardstick()
        table.row(name, number(steps), duration(time), duration(unit), number(time / unit))

    files: dict[str, Path] = {}
    for row in (row for row in ROWS if rig.wants(row.name)):
        if row.workload not in files:
            files[row.workload] = rig.write(rig.workload(row.workload, rig.count(row.count)))
        show(row.name, *time_row(rig, row, files[row.workload]))
        if row.name == "soldier" and rig.peer:
            show("soldier-peer", *time_peer(rig, rig.peer, files["soldier"]))
    if rig.wants("market-grpc"):
        show("market-grpc", *time_market(rig))
