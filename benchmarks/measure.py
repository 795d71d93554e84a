"""Shared benchmark code: interleaved timing in new processes, and Markdown tables."""

import os
import platform
import statistics
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

from spacy_greedycws.util.cpu import VARIANT

GREEDYCWS_EXECUTABLE = str(Path(sys.executable).with_name("greedycws"))
WARMUP_TEXT = "预热"

type Clock = Callable[[], float]
type Runner = Callable[[], Any]


class ResourceUsage(NamedTuple):
    seconds: float
    peak_megabytes: float | None = None


class BenchmarkCase(NamedTuple):
    """Implementations of one task, ours first.

    Each runner makes one pass over the input, and returns a `ResourceUsage` if it times itself.
    """

    character_count: int
    runners: dict[str, Runner]


class BenchmarkResult(NamedTuple):
    """The time of one pass, as medians over the processes."""

    character_count: int
    unseen_seconds: float
    warm_seconds: float
    peak_megabytes: float | None


def run_in_new_process[T](function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def create_runner(function: Callable[[str], Any], texts: Iterable[str]) -> Runner:
    """Return a runner that calls `function` on each of `texts` and discards the results."""
    function(WARMUP_TEXT)  # excludes lazy loading from the timing
    return lambda: deque(map(function, texts), maxlen=0)


def run_benchmark(
    create_case: Callable[[], BenchmarkCase], process_count: int, warm_pass_count: int, clock: Clock
) -> dict[str, BenchmarkResult]:
    """Time the runners of `create_case()` with `clock`, interleaved, in `process_count` new processes.

    The first pass gives the unseen time. The fastest of `warm_pass_count` more gives the warm time.
    """
    processes = [
        run_in_new_process(_time_passes, create_case, warm_pass_count, clock, index % 2 == 1)
        for index in range(process_count)
    ]
    character_count, first_usages = processes[0]
    return {
        name: BenchmarkResult(
            character_count,
            statistics.median(usages[name][0].seconds for _, usages in processes),
            statistics.median(min(usages[name][1:] or usages[name]).seconds for _, usages in processes),
            passes[0].peak_megabytes,
        )
        for name, passes in first_usages.items()
    }


def _time_passes(
    create_case: Callable[[], BenchmarkCase], warm_pass_count: int, clock: Clock, reverse: bool
) -> tuple[int, dict[str, list[ResourceUsage]]]:
    character_count, runners = create_case()
    usages: dict[str, list[ResourceUsage]] = {name: [] for name in runners}
    for _ in range(1 + warm_pass_count):
        for name in reversed(runners) if reverse else runners:
            start = clock()
            result = runners[name]()
            usages[name].append(
                result if isinstance(result, ResourceUsage) else ResourceUsage(clock() - start)
            )
            del result  # otherwise its deallocation counts toward the next runner's time
    return character_count, usages


# A child process inherits its parent's peak memory, so a minimal process launches the command.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure_command(*command: str) -> ResourceUsage:
    seconds, peak_rss = subprocess.check_output([sys.executable, "-S", "-c", _LAUNCHER, *command]).split()
    return ResourceUsage(float(seconds), int(peak_rss) / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def describe_hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    name = next((line.split(": ")[1] for line in lines if line.startswith("model name")), platform.machine())
    system = f"{platform.system()}, Python {platform.python_version()}"
    return f"{name}, {os.cpu_count()} cores, {VARIANT} extensions, {system}"
