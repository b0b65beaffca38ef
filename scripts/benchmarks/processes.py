"""What a process costs, as the kernel counts it."""

import ctypes
import re
import resource
import time
from pathlib import Path

from harness import run


def cpu_seconds(pid: int) -> float:
    """User and system time of all threads, from the process's clock: /proc has only 10 ms ticks."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)) != 0:
        raise ProcessLookupError(f"process {pid} has ended")
    return time.clock_gettime(clock.value)


def megabytes(pid: int, *, peak: bool = False) -> float:
    """Resident memory."""
    sizes = dict(re.findall(r"(\w+):\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text()))
    return int(sizes["VmHWM" if peak else "VmRSS"]) * 1024 / 1e6


def cpu_seconds_to_run(*command: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, timeout=None)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
