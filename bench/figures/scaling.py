"""What ten times the size costs, in time and memory."""
from collections.abc import Callable
from functools import partial

from figures.rig import Rig, domain_file
from figures.table import Table, duration, number, size
from htnd_process import Htnd
from process_usage import peak_mib
from workloads.generate import Problem

SECONDS = 0.7

Cost = tuple[float, float]  # In seconds and bytes.


def peak_bytes(server: Htnd) -> float:
    return peak_mib(server.process.pid) * 2**20


def agents(probe: str, rig: Rig, count: int) -> Cost:
    ask = partial(rig.probe, probe, domain_file("soldier"),
                  problems=rig.write(rig.workload("soldier", rig.count(4096))))
    with rig.server(domain_file("soldier")) as server:
        ask(0.01, address=server.grpc, agents=1)
        before = peak_bytes(server)
        time = ask(SECONDS, address=server.grpc, agents=count)["time"] * count
        return time, peak_bytes(server) - before


def search(rig: Rig, domain: str, problems: list[Problem]) -> Cost:
    got = rig.probe("embedded", domain_file(domain), SECONDS, problems=rig.write(problems))
    if got["cut_short"]:
        raise ValueError(f"a search in {domain} ran out of budget")
    return got["time"], got["bytes"]


def blocks(rig: Rig, count: int) -> Cost:
    return search(rig, "blocks", rig.batch(f"blocks{count}", 8))


def rails(rig: Rig, count: int) -> Cost:
    return search(rig, "crafting", [{"plan": "build_railway", "state": {"want": count}}])


def depth(rig: Rig, floors: int) -> Cost:
    return search(rig, "village", [{"plan": f"descend({floors})"}])


def tasks(rig: Rig, count: int) -> Cost:
    """The memory is for one version, since the server keeps ten."""
    domain = rig.many_tasks(count)
    with rig.server(domain_file("crew")) as server:
        before = peak_bytes(server)
        rig.htn("push", domain, "--server", server.grpc)
        memory = peak_bytes(server) - before
        return rig.probe("register", domain, SECONDS, address=server.grpc)["time"], memory


ROWS: tuple[tuple[str, Callable[[Rig, int], Cost], int], ...] = (
    ("agents in a batch", partial(agents, "batch"), 20000),
    ("agents in a stream", partial(agents, "stream"), 5000),
    ("blocks", blocks, 200),
    ("rails (plan length)", rails, 8000),
    ("levels of recursion", depth, 5000),
    ("tasks to register", tasks, 500),
)


def run(rig: Rig) -> None:
    unit = rig.yardstick()
    table = Table(f"Ten times the size; H is {duration(unit)}", "Size", "Time", "In H",
                  "Time at 10×", "Growth", "Memory", "Memory at 10×", "Growth",
                  first_width=26, width=8)
    for name, measure, usual in ROWS:
        if not rig.wants(name):
            continue
        count = rig.count(usual)
        (time, memory), (later, more) = measure(rig, count), measure(rig, 10 * count)
        growth = later / time, more / max(memory, 1)
        table.row(f"{count:,} {name}", duration(time), number(time / unit), duration(later),
                  f"{growth[0]:.1f}×", size(memory), size(more), f"{growth[1]:.1f}×")
