"""An htnd of one's own, for a benchmark or a test."""
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PRIVATE = {"HTND_LISTEN": "127.0.0.1:0", "HTND_METRICS": "127.0.0.1:0", "HTND_HTTP": "127.0.0.1:0",
           "HTND_STORE": ":memory:"}


@dataclass(frozen=True)
class Htnd:
    """A server that is ready, with the addresses that it bound."""

    grpc: str
    metrics: str
    http: str
    process: "subprocess.Popen[str]"
    log_file: Path

    def log(self) -> str:
        """What it has written to standard error so far."""
        return self.log_file.read_text(encoding="utf-8")


def private_environment(env: Mapping[str, str] | None = None) -> dict[str, str]:
    """Free loopback ports and no store on disk, unless `env` or a flag says otherwise."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("HTND_")}
    return {**inherited, **PRIVATE, **(env or {})}


@contextmanager
def start_htnd(programs: Path, *flags: str | Path,
               env: Mapping[str, str] | None = None) -> Iterator[Htnd]:
    """Runs htnd from the folder `programs`, and kills it afterwards if it has not ended."""
    with tempfile.NamedTemporaryFile("a") as log, subprocess.Popen(
            [programs / "htnd", *flags], stdout=subprocess.PIPE, stderr=log, text=True,
            env=private_environment(env)) as process:
        try:
            assert process.stdout is not None
            ready = re.match(r"htnd ready grpc=(.+) metrics=(.*) http=(.*)",
                             process.stdout.readline())
            if ready is None:
                raise OSError("htnd did not start:\n" + Path(log.name).read_text(encoding="utf-8"))
            yield Htnd(ready[1], ready[2], ready[3], process, Path(log.name))
        finally:
            process.kill()


@contextmanager
def running_htnd(programs: Path) -> Iterator[str]:
    """Likewise, for a caller that needs only the gRPC address."""
    with start_htnd(programs) as server:
        yield server.grpc
