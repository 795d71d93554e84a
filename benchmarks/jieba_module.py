"""Time each call of `spacy_greedycws.jieba` beside the `Segmenter` call that it wraps, jieba and rjieba."""

import time
from collections.abc import Callable, Iterable
from enum import StrEnum
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from typer import Option

from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws import jieba as our_jieba

from .data import BenchmarkTexts, TextReader
from .measure import BenchmarkCase, Clock, create_runner, describe_hardware, format_table, run_benchmark
from .options import DataDirectory, ModelSource, ProcessCount, Scale, UseCpuTime

type Call = Callable[[str], Any]
IMPLEMENTATIONS = ["this module", "`Segmenter`", "jieba", "rjieba"]


def _wrap_in_list(call: Callable[..., Iterable[Any]]) -> Call:
    return lambda text: list(call(text))


def _load_calls() -> dict[str, tuple[Call, ...]]:
    """Return each task's calls, in the order of IMPLEMENTATIONS."""
    jieba, analyse, rjieba = map(import_module, ["jieba", "jieba.analyse", "rjieba"])
    jieba.setLogLevel("ERROR")
    segmenter = our_jieba.dt.segmenter
    return {
        "lcut": (our_jieba.lcut, segmenter.cut, jieba.lcut, rjieba.cut),
        # The lists are copied too, so that every implementation has the same call overhead.
        "cut": tuple(map(_wrap_in_list, (our_jieba.cut, segmenter.cut, jieba.cut, rjieba.cut))),
        "lcut_for_search": (
            our_jieba.lcut_for_search,
            segmenter.search,
            jieba.lcut_for_search,
            rjieba.cut_for_search,
        ),
        "tokenize": tuple(
            map(_wrap_in_list, (our_jieba.tokenize, segmenter.spans, jieba.tokenize, rjieba.tokenize))
        ),
        "cut_all": (
            partial(our_jieba.lcut, cut_all=True),
            segmenter.known_words,
            partial(jieba.lcut, cut_all=True),
            rjieba.cut_all,
        ),
        "extract_tags": (our_jieba.analyse.extract_tags, segmenter.keywords, analyse.extract_tags),
        "textrank": (
            our_jieba.analyse.textrank,
            partial(segmenter.keywords, method="textrank"),
            analyse.textrank,
        ),
    }


def _read_articles(texts: BenchmarkTexts) -> list[str]:
    text = "\n".join(texts.read_simplified()[::4])  # a quarter, because jieba's TextRank is very slow
    return [text[start : start + 2000] for start in range(0, len(text), 2000)]


ROWS: dict[str, tuple[str, TextReader]] = {
    "lcut": ("lcut", BenchmarkTexts.read_simplified),
    "lcut, short queries": ("lcut", BenchmarkTexts.generate_queries),
    **{
        task: (task, BenchmarkTexts.read_simplified)
        for task in ("cut", "lcut_for_search", "tokenize", "cut_all")
    },
    **{task: (task, _read_articles) for task in ("extract_tags", "textrank")},
}
RowName = StrEnum("RowName", {name: name for name in ROWS})


def create_case(row: str, texts: BenchmarkTexts, model: str, implementation_count: int) -> BenchmarkCase:
    our_jieba.dt.segmenter = Segmenter.load(model)
    task, read_text = ROWS[row]
    lines = read_text(texts)
    calls = zip(IMPLEMENTATIONS[:implementation_count], _load_calls()[task], strict=False)
    return BenchmarkCase(sum(map(len, lines)), {name: create_runner(call, lines) for name, call in calls})


def _measure_row(case_factory: Callable[[int], BenchmarkCase], process_count: int, clock: Clock) -> list[str]:
    results = run_benchmark(partial(case_factory, len(IMPLEMENTATIONS)), 1, 1, clock)
    # Time our two calls again separately, because the one that follows jieba runs with cold CPU caches.
    results |= run_benchmark(partial(case_factory, 2), process_count, 10, clock)
    wrapper, wrapped, *_ = results.values()
    times = {
        name: f"{result.warm_seconds / result.character_count * 1e9:,.0f}" for name, result in results.items()
    }
    return [
        f"{wrapper.warm_seconds / wrapped.warm_seconds - 1:+.0%}",
        *(times.get(name, "none") for name in IMPLEMENTATIONS),
    ]


def main(
    data: DataDirectory,
    model: ModelSource = "default",
    scale: Scale = 1.0,
    rows: Annotated[list[RowName] | None, Option(help="A row to time; repeatable. Default: all.")] = None,
    processes: ProcessCount = 3,
    cpu_time: UseCpuTime = False,
) -> None:
    """Time each call of our jieba module beside the Segmenter call that it wraps, jieba and rjieba."""
    clock = time.process_time if cpu_time else time.perf_counter
    with TemporaryDirectory() as temp_directory:
        texts = BenchmarkTexts(data, scale, Path(temp_directory))
        table_rows = [
            [row, *_measure_row(partial(create_case, row, texts, model), processes, clock)]
            for row in map(str, rows or ROWS)
        ]
    print(f"{describe_hardware()}. Times are in ns per character, on warm text.\n")
    print(format_table(["call", "wrapper overhead", *IMPLEMENTATIONS], table_rows))


if __name__ == "__main__":
    run_script(main)
