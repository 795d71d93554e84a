"""Time our interfaces beside rjieba and, on request, the other calls and every installed baseline."""

import sys
import time
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from itertools import chain
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option

from scripts.runner import run_script

from . import baselines
from .accuracy import format_accuracy_table, score_gold_sets
from .baselines import BaselineName
from .calls import benchmark_calls
from .data import BenchmarkTexts, read_gold_sets
from .measure import BenchmarkResult, describe_hardware, format_table, run_benchmark, run_in_new_process
from .options import DataDirectory, ModelSource, ProcessCount, Scale, UseCpuTime
from .speed_cases import TABLES, BenchmarkContext, Row, create_segmenter_case

type RowRunner = Callable[[Row], dict[str, BenchmarkResult]]

RowName = StrEnum("RowName", {name: name for name in chain(TABLES, ["calls", "peers"], *TABLES.values())})


def _format_result(result: BenchmarkResult, has_warm_passes: bool = True) -> str:
    unit, factor = ("ns", 1e9 / result.character_count) if result.character_count else ("ms", 1e3)
    memory = f", {result.peak_megabytes:.0f} MB" if result.peak_megabytes else ""
    times = [result.unseen_seconds, result.warm_seconds] if has_warm_passes else [result.unseen_seconds]
    return f"{' / '.join(f'{seconds * factor:,.0f}' for seconds in times)} {unit}{memory}"


def benchmark_rows(run_row: RowRunner, rows: list[Row]) -> str:
    """Time `rows` with `run_row`. Return a table that compares each row's first runner with its others."""
    lines = []
    for row in rows:
        (_, result), *baseline_results = run_row(row).items()
        for baseline_name, baseline in baseline_results:
            times = [_format_result(side, row.has_warm_passes) for side in (result, baseline)]
            speedups = (
                f"{baseline.unseen_seconds / result.unseen_seconds:.2f}x",
                f"{baseline.warm_seconds / result.warm_seconds:.2f}x" if row.has_warm_passes else "",
            )
            lines.append([row.title, baseline_name, *times, *speedups, row.target])
            print(*lines[-1], sep="  ", file=sys.stderr)
    header = ["task", "baseline", "our time", "baseline time", "speed-up, unseen", "warm", "target"]
    return format_table(header, lines)


def benchmark_baselines(
    run_row: RowRunner, data: Path, model: str, names: list[str], chart_path: Path
) -> str:
    """Return speed and accuracy tables for `model` and the baselines `names`, and plot to `chart_path`."""
    from .chart import plot_f1_against_speed

    sets = read_gold_sets(data)
    scores = {
        name: score_gold_sets(baselines.load_cut_function(name, model), sets)
        for name in [baselines.OUR_NAME, *names]
    }
    results = {name: run_row(Row(name, "", partial(create_segmenter_case, name)))[name] for name in scores}
    points = {
        name: (result.character_count / result.unseen_seconds, 100 * mean(s.f1 for s in scores[name]))
        for name, result in results.items()
    }
    plot_f1_against_speed(points, chart_path)
    rows = [
        [name, _format_result(results[name]), f"{speed / 1e6:.2f}"] for name, (speed, _) in points.items()
    ]
    speed_table = format_table(["segmenter", "time", "million characters per second, unseen"], rows)
    return f"{speed_table}\n{format_accuracy_table(sets, scores)}\n![F1 against speed]({chart_path.name})\n"


def main(
    data: DataDirectory,
    more_rows: Annotated[
        list[RowName] | None, Argument(metavar="[NAME]...", help="The names after the first in --rows A B C.")
    ] = None,
    rows: Annotated[
        list[RowName] | None, Option(help="The tables or single rows to time. Default: docs strings.")
    ] = None,
    model: ModelSource = "default",
    scale: Scale = 1.0,
    peers: Annotated[
        list[BaselineName] | None, Option(help="A baseline for the peers table; repeatable. Default: all.")
    ] = None,
    processes: ProcessCount = 3,
    passes: Annotated[int, Option(min=0, help="The number of warm passes in each process.")] = 2,
    cpu_time: UseCpuTime = False,
    output: Annotated[Path, Option(help="The directory for the results.")] = Path("metrics"),
) -> None:
    """Time our interfaces beside rjieba. Print the tables, and write them to speed.md."""
    selected_names = [*(rows or []), *(more_rows or [])] or ["docs", "strings"]
    clock = time.process_time if cpu_time else time.perf_counter
    output.mkdir(parents=True, exist_ok=True)
    sections = [
        f"{describe_hardware()}. Model: {model}. Scale: {scale:g}. Clock: {clock.__name__}.\n"
        f"Times are for unseen / warm text, in ns per character; medians of {processes} processes.\n"
    ]
    with TemporaryDirectory() as temp_directory:
        context = BenchmarkContext(BenchmarkTexts(data, scale, Path(temp_directory)), model)

        def run_row(row: Row) -> dict[str, BenchmarkResult]:
            warm_pass_count = passes if row.has_warm_passes else 0
            return run_benchmark(partial(row.create_case, context), processes, warm_pass_count, clock)

        for table_name, table_rows in TABLES.items():
            selected_rows = [
                row
                for name, row in table_rows.items()
                if table_name in selected_names or name in selected_names
            ]
            if selected_rows:
                sections.append(benchmark_rows(run_row, selected_rows))
        if "calls" in selected_names:
            sections.append(run_in_new_process(benchmark_calls, context, clock))
        if "peers" in selected_names:
            names = list(map(str, peers or BaselineName))
            sections.append(benchmark_baselines(run_row, data, model, names, output / "f1_against_speed.svg"))
    report = "\n".join(sections)
    (output / "speed.md").write_text(report, encoding="utf-8")
    print(report)


if __name__ == "__main__":
    run_script(main)
