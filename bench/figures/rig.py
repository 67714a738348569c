"""What every section measures with: the programs, generated inputs, servers and the yardstick."""
import itertools
import json
import os
import re
import subprocess
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from htnd_process import Htnd, start_htnd
from workloads import generate
from workloads.generate import Problem, Source

WORKLOADS = Path(generate.__file__).resolve().parent

Figures = dict[str, float]


def output_of(*command: str | Path, allowed: Container[int] = (0,)) -> str:
    run = subprocess.run(command, check=False, capture_output=True, encoding="utf-8")
    if run.returncode not in allowed:
        raise ValueError(f"{' '.join(map(str, command))} ended with status {run.returncode}\n"
                         + run.stderr.strip())
    return run.stdout


def domain_file(name: str) -> Path:
    return WORKLOADS / f"{name}.htn.yaml"


def name_of(domain: Path) -> str:
    return domain.name.removesuffix(".htn.yaml")


def world_once(problems: Iterable[Problem]) -> Iterator[Problem]:
    """Leaves the objects and the shared tables to the first problem, as bench-probe allows."""
    first, *others = problems
    yield first
    for problem in others:
        own = {name: value for name, value in problem["state"].items()
               if not (isinstance(value, (dict, list)) and value is first["state"].get(name))}
        yield {"plan": problem["plan"], "state": own}


@dataclass
class Rig:
    programs: Path
    folder: Path  # For generated files.
    seed: int
    only: re.Pattern[str]
    quick: bool  # Tiny counts and times, whose figures mean nothing.
    peer: Path | None
    plot: Path | None
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def wants(self, row: str) -> bool:
        return self.only.search(row) is not None

    def count(self, usual: int, least: int = 2) -> int:
        return max(usual // 100, min(least, usual)) if self.quick else usual

    def seconds(self, usual: float) -> float:
        return usual / 100 if self.quick else usual

    def draw(self, source: Source, count: int) -> list[Problem]:
        return list(itertools.islice(source(generate.generator(self.seed)), count))

    def workload(self, name: str, count: int) -> list[Problem]:
        return list(generate.problems(name, count, self.seed))

    def batch(self, name: str, count: int) -> list[Problem]:
        """Agents of a workload that share a world, and differ."""
        if name == "backtrack":  # Only the first has a plan.
            return [{"plan": "crack", "state": {"code": -i}} for i in range(count)]
        if name == "blind":  # Each takes nearly all of the tries.
            return [{"plan": "crack", "state": {"offset": i}} for i in range(count)]
        if name.startswith("blocks"):
            size = int(name.removeprefix("blocks"))
            return self.draw(partial(generate.blocks_with_one_goal, size=size), count)
        return self.workload(name, count)

    def write(self, problems: Iterable[Problem]) -> Path:
        path = self.folder / f"problems{next(self._numbers)}.jsonl"
        path.write_text("".join(json.dumps(one) + "\n" for one in problems), encoding="utf-8")
        return path

    def many_tasks(self, size: int) -> Path:
        path = self.folder / f"tasks{size}.htn.yaml"
        path.write_text(generate.many_tasks_domain(generate.generator(self.seed), size), "utf-8")
        return path

    def domain_of(self, workload: str) -> Path:
        if workload == "tasks500":
            return self.many_tasks(500)
        others = {"blocks20": "blocks", "blocks200": "blocks", "market": "routes"}
        return domain_file(others.get(workload, workload))

    def htn(self, *arguments: str | Path) -> str:
        return output_of(self.programs / "htn", *arguments)

    def probe(self, name: str, domain: Path, seconds: float, **settings: object) -> Figures:
        """probe/probes.h describes the settings. One that is False is left out."""
        given = {"domain": domain, "seconds": self.seconds(seconds), **settings}
        arguments = (f"{key}={value}" for key, value in given.items() if value is not False)
        figures: Figures = json.loads(output_of(self.programs / "bench-probe", name, *arguments))
        return figures

    @contextmanager
    def server(self, *domains: Path, flags: Iterable[str] = ()) -> Iterator[Htnd]:
        with start_htnd(self.programs, *flags) as server:
            for domain in domains:
                self.htn("push", domain, "--server", server.grpc)
            yield server

    def yardstick(self) -> float:
        """H as it is now, in seconds. A quick run measures it once."""
        return self._first_yardstick if self.quick else self._run_yardstick()

    @cached_property
    def _first_yardstick(self) -> float:
        return self._run_yardstick()

    def _run_yardstick(self) -> float:
        program = self.folder / "yardstick"
        if not program.exists():
            output_of(os.environ.get("CXX", "g++"), "-O2", "-std=c++20",
                      WORKLOADS / "yardstick.cc", "-o", program)
        return float(output_of(program)) * 1e-9
