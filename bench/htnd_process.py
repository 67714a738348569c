"""An htnd of one's own, for a benchmark or a test."""
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def running_htnd(programs: Path) -> Iterator[str]:
    """Starts htnd from the folder `programs` on free loopback ports, and yields its address."""
    with htnd_process(programs) as (address, _):
        yield address


@contextmanager
def htnd_process(programs: Path) -> Iterator[tuple[str, int]]:
    """Likewise, and also yields its process id."""
    command = [str(programs / "htnd"), "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            ready = re.match(r"htnd ready grpc=(\S+)", server.stdout.readline())
            if ready is None:
                raise OSError("htnd did not start")
            yield ready[1], server.pid
        finally:
            server.kill()  # It holds nothing that is worth a graceful stop.
