"""What a running process has used, from /proc."""
import os
import re
from pathlib import Path


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def allocated_mib(pid: int) -> float:
    """Without the pages of its program and libraries, which the kernel drops and reads at will."""
    return _status_mib(pid, "RssAnon") + _status_mib(pid, "VmSwap")


def peak_mib(pid: int) -> float:
    """The most that has been resident at one time."""
    return _status_mib(pid, "VmHWM")


def _status_mib(pid: int, name: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    return int(re.findall(rf"{name}:\s*(\d+) kB", status)[0]) / 1024
