"""Time the public calls that have no baseline, each on a small input and a large one."""

import pickle
from collections import deque
from collections.abc import Callable
from functools import partial
from timeit import Timer
from typing import Any

import spacy_greedycws as greedycws
from spacy_greedycws import Segmenter

from .data import TEST_SETS, take_first_lines
from .measure import Clock, format_table
from .speed_cases import BenchmarkContext


def benchmark_calls(context: BenchmarkContext, clock: Clock) -> str:
    benchmarks = _benchmark_text_calls, _benchmark_dictionary_calls, _benchmark_file_calls
    return "\n".join(benchmark(context, clock) for benchmark in benchmarks)


def _time_call(function: Callable[[], Any], clock: Clock) -> float:
    """Return the minimum seconds of three calls of `function`, with garbage collection on as in real use."""
    return min(Timer(function, "gc.enable()", clock).repeat(3, 1))


def _benchmark_text_calls(context: BenchmarkContext, clock: Clock) -> str:
    import spacy

    from spacy_greedycws.arrow import cut_column

    segmenter = Segmenter.load(context.model)
    nlp: Any = spacy.blank("zh", config=greedycws.config(context.model))
    calls: dict[str, Callable[[str], Any]] = {
        "`cut`": segmenter.cut,
        "`cut`, with options": partial(segmenter.cut, whitespace=False, stop_words={"的", "了"}),
        "`spans`": segmenter.spans,
        "`search`": segmenter.search,
        "`explain`": segmenter.explain,
        "`keywords`": segmenter.keywords,
        "`keywords`, TextRank": partial(segmenter.keywords, method="textrank"),
        "`cut_batch`, of one text": lambda text: segmenter.cut_batch([text]),
        "`cut_column`, of one text": lambda text: cut_column(segmenter, [text]),
        "`nlp`": nlp,
        "`nlp.tokenizer.explain`": nlp.tokenizer.explain,
    }
    queries, text = context.texts.generate_queries()[:1000], "".join(context.texts.read_first_lines())
    rows = [
        [
            name,
            f"{_time_call(lambda call=call: deque(map(call, queries), 0), clock) / len(queries) * 1e6:,.1f}",
            f"{_time_call(partial(call, text), clock) / len(text) * 1e9:,.0f}",
        ]
        for name, call in calls.items()
    ]
    return format_table(
        ["call", "a query, µs", f"a text of {len(text):,} characters, ns per character"], rows
    )


def _benchmark_dictionary_calls(context: BenchmarkContext, clock: Clock) -> str:
    model, words = Segmenter.load(context.model).model, context.texts.generate_user_words()
    path = context.texts.temp_directory / "words.txt"

    def time_calls(entries: list[str]) -> dict[str, float]:
        path.write_text("\n".join(entries), encoding="utf-8")
        splits = {word: [word[:1], word[1:]] for word in entries}
        populated = Segmenter(model)
        populated.add_words(entries)
        calls: dict[str, Callable[[], Any]] = {
            "`add_words`": lambda: Segmenter(model).add_words(entries),
            "`add_splits`": lambda: Segmenter(model).add_splits(splits),
            "`load_dictionary`": lambda: Segmenter(model).load_dictionary(path),
            "one word more, then `remove_words`": lambda: (
                populated.add_words(["青岚"]),
                populated.remove_words(["青岚"]),
            ),
        }
        return {name: _time_call(function, clock) for name, function in calls.items()}

    small, large = time_calls(words[:10]), time_calls(words)
    rows = [[name, f"{small[name] * 1e3:,.2f}", f"{large[name] * 1e3:,.2f}"] for name in small]
    return format_table(["call", "10 user words, ms", f"{len(words):,} user words, ms"], rows)


def _benchmark_file_calls(context: BenchmarkContext, clock: Clock) -> str:
    import spacy

    from spacy_greedycws.corpus import read_sentences, write_corpus
    from spacy_greedycws.evaluation import evaluate
    from spacy_greedycws.new_words import find_new_words

    segmenter, temp_directory = Segmenter.load(context.model), context.texts.temp_directory
    data, gold = segmenter.to_bytes(), context.texts.read_gold(TEST_SETS["PKU"])
    lines = take_first_lines(context.texts.read_long_text(), 1e6 * context.texts.scale)
    (corpus := temp_directory / "corpus.txt").write_text("\n".join(map(" ".join, gold)), encoding="utf-8")
    size = f"{sum(map(len, gold)):,} words"
    calls: dict[str, Callable[[], Any]] = {
        "`Segmenter.load`": partial(Segmenter.load, context.model),
        "`save`": partial(segmenter.save, temp_directory / "model"),
        "`to_bytes`": segmenter.to_bytes,
        "`from_bytes`": partial(Segmenter.from_bytes, data),
        "pickle and unpickle": lambda: pickle.loads(pickle.dumps(segmenter)),
        "`attach`": partial(greedycws.attach, spacy.blank("zh"), context.model),
        f"`evaluate`, {size}": partial(evaluate, segmenter, gold),
        f"convert to `.spacy`, {size}": lambda: write_corpus(
            temp_directory / "corpus.spacy", read_sentences(corpus)
        ),
        f"`find_new_words`, {sum(map(len, lines)):,} characters": partial(find_new_words, lines, segmenter),
    }
    return format_table(
        ["call", "ms"],
        [[name, f"{_time_call(function, clock) * 1e3:,.0f}"] for name, function in calls.items()],
    )
