"""A tick of many live agents, a few of whom change."""
import json

from figures.rig import Rig, domain_file, output_of
from figures.table import Table, duration, number

WAYS = (("PlanBatch, afresh", "batch_us"), ("PlanBatch, running plans", "running_batch_us"),
        ("PlanStream", "stream_us"), ("The agent runner", "runner_us"))


def run(rig: Rig) -> None:
    if not rig.wants("live"):
        return
    problems = rig.write(rig.workload("soldier", rig.count(10000)))
    with rig.server() as server:
        report = json.loads(output_of(rig.programs / "bench-live", domain_file("soldier"), problems,
                                      server.grpc, str(server.process.pid)))
    unit = rig.yardstick()
    table = Table(f"Of {report['agents']:,} agents, {report['changed']} change one variable each "
                  f"tick, and {report['new_plans']} get a new plan; H is {duration(unit)}",
                  "Way of asking", "A tick", "In H", "Of a batch", first_width=26)
    for name, key in WAYS:
        time, share = report[key] * 1e-6, report[key] / report["batch_us"]
        table.row(name, duration(time), number(time / unit), f"{share:.2f}")
    table.row("Bytes for a stream's agent", f"{report['bytes_per_agent']:,.0f}", "", "")
