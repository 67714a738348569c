"""Times the two interfaces that need no C++ client: the htn tool, and JSON over HTTP."""
import itertools
import json
import socket
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from figures.rig import Figures, Rig, name_of, output_of
from htnd_process import Htnd
from workloads.generate import Problem

FEWEST_TRIALS = 3
OUT_OF_BUDGET = 3  # The exit status.

Post = Callable[[str, bytes], bytes]


def median_time(seconds: float, work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < FEWEST_TRIALS or sum(times) < seconds:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def time_tool(rig: Rig, seconds: float, *arguments: str | Path) -> Figures:
    """A whole process, from its start to its exit."""
    call = partial(output_of, rig.programs / "htn", *arguments, allowed=(0, OUT_OF_BUDGET))
    return {"time": median_time(rig.seconds(seconds), call)}


@contextmanager
def connection(server: Htnd) -> Iterator[Post]:
    """On a bare socket, since http.client would take longer than the server does."""
    host, _, port = server.http.rpartition(":")
    with socket.create_connection((host, int(port))) as link, link.makefile("rb") as replies:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def post(call: str, body: bytes) -> bytes:
            link.sendall(f"POST /htn.v1.PlanService/{call} HTTP/1.1\r\nHost: {server.http}\r\n"
                         f"Content-Length: {len(body)}\r\n\r\n".encode() + body)
            status, length = replies.readline(), 0
            while header := replies.readline().strip():
                if header.lower().startswith(b"content-length:"):
                    length = int(header.partition(b":")[2])
            reply = replies.read(length)
            if b" 200 " not in status:
                raise ValueError(f"{call} over HTTP: {(status + reply).decode()}")
            return reply

        yield post


def time_http_plans(rig: Rig, seconds: float, server: Htnd, domain: Path,
                    problems: Sequence[Problem], explain: bool, running: bool) -> Figures:
    with connection(server) as post:
        def ask(request: dict[str, Any]) -> Any:
            return json.loads(post("Plan", json.dumps(request).encode()))

        requests = [{"domain": name_of(domain), "noCache": True, "explain": explain, **problem}
                    for problem in problems]
        if running:
            for request in requests:
                request["running"] = {"token": ask({**request, "running": {}})["token"]}
        steps = statistics.mean(len(ask(request)["steps"]) for request in requests)
        bodies = [json.dumps(request).encode() for request in requests]
        each = median_time(rig.seconds(seconds), lambda: [post("Plan", body) for body in bodies])
    return {"time": each / len(bodies), "steps": steps}


def time_http_registration(rig: Rig, seconds: float, server: Htnd, domain: Path) -> Figures:
    text = domain.read_text(encoding="utf-8")
    bodies = (json.dumps({"files": [{"path": domain.name, "text": f"{text}# {version}\n"}]})
              for version in itertools.count())
    with connection(server) as post:
        return {"time": median_time(rig.seconds(seconds),
                                    lambda: post("RegisterDomain", next(bodies).encode()))}
