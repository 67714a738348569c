"""What the cache saves when it hits, and what it costs when it does not."""
from figures.rig import Rig, domain_file, world_once
from figures.table import Table, duration, number
from workloads.generate import Problem

BATCHES = {"soldier": 10000, "crafting": 1000, "backtrack": 1000, "blind": 100, "blocks20": 1000,
           "blocks200": 100, "cover": 1000, "tasks500": 1000, "market": 1000}


def varied(problems: list[Problem], plan: str, **state: int) -> list[Problem]:
    return [{"plan": plan, "state": {**problem["state"], **state}} for problem in problems]


def show_hits(rig: Rig) -> None:
    crafting = list({str(one): one for one in rig.workload("crafting", rig.count(256))}.values())
    work = varied(crafting, "work", hunger=10)
    locks = rig.batch("blind", rig.count(64))
    table = Table("A request after others have filled the cache", "Request", "Uncached", "Time",
                  "H", "In H", "Hits", "Subtask hits", first_width=30, width=8)
    for name, domain, earlier, later in (
            ("crafting, repeated", "crafting", crafting, crafting),
            ("an irrelevant variable changed", "village", work, varied(work, "work", mood=7)),
            ("a number moved in its interval", "village", work, varied(work, "work", hunger=40)),
            ("crafting under another root", "village", work, varied(work, "open_line")),
            ("blind under another root", "village", varied(locks, "rob_bank"),
             varied(locks, "rob_shop"))):
        if not rig.wants(name):
            continue
        got = rig.probe("warm-cache", domain_file(domain), 0.5, warm=rig.write(earlier),
                        problems=rig.write(later))
        unit = rig.yardstick()
        table.row(name, duration(got["uncached"]), duration(got["time"]), duration(unit),
                  number(got["time"] / unit), f"{got['hits']:.0%}", f"{got['subtask_hits']:.0%}")


def show_misses(rig: Rig) -> None:
    unit = rig.yardstick()
    table = Table(f"A plan's CPU time in a batch that repeats nothing; H is {duration(unit)}",
                  "Workload", "Agents", "Hits", "Uncached", "Time", "In H", "Cost",
                  first_width=10, width=8)
    for name in filter(rig.wants, BATCHES):
        problems = rig.write(world_once(rig.batch(name, rig.count(BATCHES[name]))))
        got = rig.probe("cold-cache", rig.domain_of(name), 1.5, problems=problems)
        cost = got["time"] / got["uncached"] - 1
        table.row(name, f"{got['agents']:,}", f"{got['hits']:,.1f}", duration(got["uncached"]),
                  duration(got["time"]), number(got["time"] / unit), f"{cost:+.1%}")


def run(rig: Rig) -> None:
    show_hits(rig)
    show_misses(rig)
