"""What the server adds to a call, what a second thread gives, and whether runaways delay others."""
import re
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from figures.rig import Rig, domain_file, world_once
from figures.table import Table, duration, number
from htnd_process import Htnd

HEAVY_BATCHES = {"crafting": 20000, "blocks200": 500, "cover": 2000}
ROUNDS = 5
RUNAWAYS = 4
SMALL_RATE = 1000


@contextmanager
def child(*command: object) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def show_overhead(rig: Rig) -> None:
    soldier = domain_file("soldier")
    load = partial(rig.probe, "load", soldier, 0.6, cache=True,
                   problems=rig.write(rig.workload("soldier", rig.count(8192))))
    unit = rig.yardstick()
    table = Table(f"The server's CPU for a Plan of soldier; H is {duration(unit)}", "Load", "htnd",
                  "In H", "Fixed reply", "Ratio")
    with rig.server(soldier) as server, child(rig.programs / "bench-fixed") as fixed:
        assert fixed.stdout is not None
        servers = ((server.grpc, server.process.pid), (fixed.stdout.readline().strip(), fixed.pid))
        for callers in (1, 16):
            rounds = [[load(address=address, pid=pid, callers=callers)["cpu"]
                       for address, pid in servers] for _ in range(rig.count(ROUNDS, 1))]
            ours, least = (statistics.median(times[i] for times in rounds) for i in (0, 1))
            table.row(f"{callers} in flight", duration(ours), number(ours / unit), duration(least),
                      f"{ours / least:.2f}")


def show_threads(rig: Rig) -> None:
    unit = rig.yardstick()
    table = Table(f"A plan in a heavy batch, in-process; H is {duration(unit)}", "Batch",
                  "One thread", "Two", "Two, in H", "Gain")
    for name, usual in HEAVY_BATCHES.items():
        count = rig.count(usual)
        problems = rig.write(world_once(rig.batch(name, min(count, 100))))
        got = rig.probe("threads", rig.domain_of(name), 1.5, problems=problems, agents=count)
        gain = got["one"] / got["two"]
        table.row(f"{count:,} of {name}", duration(got["one"]), duration(got["two"]),
                  number(got["two"] / unit), f"{gain:.2f}")


def queue_depth(server: Htnd) -> int:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://{server.metrics}/metrics") as reply:
        return int(re.findall(r"^htn_queue_depth (\d+)", reply.read().decode(), re.M)[0])


@contextmanager
def runaways(rig: Rig, server: Htnd) -> Iterator[None]:
    """Keeps a one-thread pool busy, with more searches waiting for it."""
    problem = rig.write([{"plan": "crack_vault", "state": {"offset": 4096}}])
    with ExitStack() as stack:
        clients = [stack.enter_context(child(rig.programs / "htn", "plan", "village", problem,
                                             "--server", server.grpc, "--time-limit", 60))
                   for _ in range(RUNAWAYS)]

        def check() -> None:
            if any(client.poll() is not None for client in clients):
                raise ValueError("a runaway search ended too soon")

        while queue_depth(server) < RUNAWAYS - 1:
            check()
            time.sleep(0.02)
        yield
        check()


def show_runaways(rig: Rig) -> None:
    soldier = domain_file("soldier")
    unit = rig.yardstick()
    table = Table(f"Plan of soldier, {SMALL_RATE:,} times a second; H is {duration(unit)}",
                  "One pool thread", "Median", "99%", "99%, in H")
    with rig.server(soldier, domain_file("village"), flags=("--threads", "1")) as server:
        def show(name: str) -> None:
            got = rig.probe("load", soldier, 4, problems=rig.write(rig.workload("soldier", 256)),
                            address=server.grpc, pid=server.process.pid, callers=8, rate=SMALL_RATE)
            table.row(name, duration(got["p50"]), duration(got["p99"]), number(got["p99"] / unit))

        show("idle")
        with runaways(rig, server):
            show(f"{RUNAWAYS} runaway searches")


def run(rig: Rig) -> None:
    for name, show in (("overhead", show_overhead), ("threads", show_threads),
                       ("runaways", show_runaways)):
        if rig.wants(name):
            show(rig)
