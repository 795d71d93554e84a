"""The cases that speed.py times. Each is created in a new process, and imports only what it needs."""

import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import spacy_greedycws as greedycws
from spacy_greedycws import Segmenter

from . import baselines
from .data import BenchmarkTexts, TextReader, take_first_lines
from .measure import GREEDYCWS_EXECUTABLE, WARMUP_TEXT, BenchmarkCase, Runner, create_runner, measure_command

_SAMPLE = "研究生命的起源"
_RJIEBA_DOC = "rjieba, then `Doc`"


class BenchmarkContext(NamedTuple):
    texts: BenchmarkTexts
    model: str


def _create_case(lines: list[str], functions: dict[str, Callable[[str], Any]]) -> BenchmarkCase:
    return BenchmarkCase(
        sum(map(len, lines)), {name: create_runner(function, lines) for name, function in functions.items()}
    )


def create_cut_case(read_text: TextReader, context: BenchmarkContext) -> BenchmarkCase:
    names = [baselines.OUR_NAME, "rjieba"]
    return _create_case(
        read_text(context.texts), {name: baselines.load_cut_function(name, context.model) for name in names}
    )


def create_segmenter_case(name: str, context: BenchmarkContext) -> BenchmarkCase:
    lines = context.texts.read_simplified()[:: 10 if name in baselines.SLOW_BASELINES else 1]
    return _create_case(lines, {name: baselines.load_cut_function(name, context.model)})


def _create_pipeline(context: BenchmarkContext) -> Any:
    import spacy

    return spacy.blank("zh", config=greedycws.config(context.model))


def _create_rjieba_pipeline() -> tuple[Any, Callable[[str], Any]]:
    """Return a pipeline with a new vocabulary, and the fastest function from text to its `Doc` by rjieba."""
    import rjieba
    import spacy
    from spacy.tokens import Doc

    nlp = spacy.blank("zh")
    vocab = nlp.vocab

    def make_doc(text: str) -> Doc:
        words = rjieba.cut(text)
        return Doc(vocab, words=words, spaces=[False] * len(words))

    return nlp, make_doc


def _sample_lines(read_text: TextReader, context: BenchmarkContext, character_count: int) -> list[str]:
    """Sample evenly spaced lines of `read_text`, with about `character_count` characters before scaling."""
    lines, target_count = read_text(context.texts), character_count * context.texts.scale
    return take_first_lines(lines[:: max(int(sum(map(len, lines)) / target_count), 1)], target_count)


def create_doc_case(read_text: TextReader, context: BenchmarkContext) -> BenchmarkCase:
    functions = {baselines.OUR_NAME: _create_pipeline(context), _RJIEBA_DOC: _create_rjieba_pipeline()[1]}
    return _create_case(_sample_lines(read_text, context, 400_000), functions)


def create_memory_zone_case(read_text: TextReader, context: BenchmarkContext) -> BenchmarkCase:
    def count_tokens_in_zone(nlp: Any, make_doc: Callable[[str], Any], line: str) -> int:
        with nlp.memory_zone():
            return len(make_doc(line))

    nlp = _create_pipeline(context)
    functions = {
        baselines.OUR_NAME: partial(count_tokens_in_zone, nlp, nlp),
        _RJIEBA_DOC: partial(count_tokens_in_zone, *_create_rjieba_pipeline()),
    }
    return _create_case(_sample_lines(read_text, context, 40_000), functions)


def create_pipe_case(context: BenchmarkContext) -> BenchmarkCase:
    lines, nlp = context.texts.read_simplified(), _create_pipeline(context)
    nlp(WARMUP_TEXT)
    runners = {
        baselines.OUR_NAME: lambda: deque(nlp.pipe(lines), 0),
        _RJIEBA_DOC: create_runner(_create_rjieba_pipeline()[1], lines),
    }
    return BenchmarkCase(sum(map(len, lines)), runners)


def create_component_case(context: BenchmarkContext) -> BenchmarkCase:
    """Compare on `Doc`s that spaCy's character tokenizer creates before the timing starts."""
    import spacy

    lines, nlp = _sample_lines(BenchmarkTexts.read_simplified, context, 200_000), spacy.blank("zh")
    baseline_nlp, make_doc = _create_rjieba_pipeline()
    resegment = nlp.add_pipe("greedycws", config={"source": context.model})

    def create_doc_runner(nlp: Any, function: Callable[[Any], Any]) -> Runner:
        docs = list(map(nlp.make_doc, lines))
        function(nlp.make_doc(WARMUP_TEXT))
        return lambda: deque(map(function, docs), 0)

    runners = {
        baselines.OUR_NAME: create_doc_runner(nlp, resegment),
        _RJIEBA_DOC: create_doc_runner(baseline_nlp, lambda doc: make_doc(doc.text)),
    }
    return BenchmarkCase(sum(map(len, lines)), runners)


def create_spacy_tokenizers_case(context: BenchmarkContext) -> BenchmarkCase:
    import spacy

    pipelines: dict[str, Any] = {baselines.OUR_NAME: _create_pipeline(context)}
    for name in ["char", "jieba"]:
        pipelines[f"spaCy's {name}"] = spacy.blank("zh", config={"nlp": {"tokenizer": {"segmenter": name}}})
    if spacy.util.is_package("zh_core_web_sm"):
        pipelines["spaCy's pkuseg"] = spacy.blank("zh")
        pipelines["spaCy's pkuseg"].tokenizer.from_bytes(spacy.load("zh_core_web_sm").tokenizer.to_bytes())
    # A quarter of the lines, because pkuseg takes 30 seconds per million characters.
    return _create_case(context.texts.read_simplified()[::4], pipelines)


def create_batch_threads_case(context: BenchmarkContext) -> BenchmarkCase:
    lines = context.texts.read_long_text()
    runners: dict[str, Runner] = {
        name: partial(Segmenter.load(context.model).cut_batch, lines, threads=threads)
        for name, threads in [("two threads", 2), ("one thread", 1)]
    }
    return BenchmarkCase(sum(map(len, lines)), runners)


def _create_column_runner(context: BenchmarkContext, lines: list[str], threads: int) -> Runner:
    import pyarrow as pa

    from spacy_greedycws.arrow import cut_column

    segmenter = Segmenter.load(context.model)
    cut_column(segmenter, [WARMUP_TEXT], threads=threads)
    return partial(cut_column, segmenter, pa.array(lines), threads=threads)


def create_arrow_case(context: BenchmarkContext) -> BenchmarkCase:
    import pyarrow as pa
    import rjieba

    lines = context.texts.read_long_text()
    column = pa.array(lines)
    return BenchmarkCase(
        sum(map(len, lines)),
        {
            baselines.OUR_NAME: _create_column_runner(context, lines, 1),
            "rjieba row by row": lambda: [rjieba.cut(text) for text in column.to_pylist()],
            "rjieba, dropping each result": create_runner(rjieba.cut, lines),
        },
    )


def create_arrow_threads_case(context: BenchmarkContext) -> BenchmarkCase:
    lines = context.texts.read_long_text()
    runners = {
        "two threads": _create_column_runner(context, lines, 2),
        "one thread": _create_column_runner(context, lines, 1),
    }
    return BenchmarkCase(sum(map(len, lines)), runners)


def create_user_words_case(context: BenchmarkContext) -> BenchmarkCase:
    populated, empty = Segmenter.load(context.model), Segmenter.load(context.model)
    populated.add_words(context.texts.generate_user_words())
    return _create_case(
        context.texts.read_simplified(), {"a million words": populated.cut, "none": empty.cut}
    )


_RJIEBA_LOOP = """
import sys, rjieba
for line in open(sys.argv[1], encoding="utf-8"):
    sys.stdout.write(" ".join(rjieba.cut(line.rstrip("\\n"))) + "\\n")
"""


def create_command_case(threads: int, context: BenchmarkContext) -> BenchmarkCase:
    if not (path := context.texts.temp_directory / "input.txt").exists():
        path.write_text("\n".join(context.texts.build_file_lines()) + "\n", encoding="utf-8")
    options = ["--model", context.model, "--threads", str(threads)]
    return BenchmarkCase(
        len(path.read_text(encoding="utf-8")),
        {
            baselines.OUR_NAME: partial(measure_command, GREEDYCWS_EXECUTABLE, "cut", str(path), *options),
            "a loop over rjieba": partial(measure_command, sys.executable, "-c", _RJIEBA_LOOP, str(path)),
        },
    )


def create_cold_start_case(context: BenchmarkContext) -> BenchmarkCase:
    programs = {
        baselines.OUR_NAME: (
            f"import spacy_greedycws as g; g.Segmenter.load({context.model!r}).cut('{_SAMPLE}')"
        ),
        "rjieba": f"import rjieba; rjieba.cut('{_SAMPLE}')",
    }
    return BenchmarkCase(
        0, {name: partial(measure_command, sys.executable, "-c", code) for name, code in programs.items()}
    )


class Row(NamedTuple):
    """A table row. `target` is the target speed-up over the second runner: unseen / warm, or one for both."""

    title: str
    target: str
    create_case: Callable[[BenchmarkContext], BenchmarkCase]
    has_warm_passes: bool = True


_TEXT_TYPES = {
    "news": ("news and Wikipedia", BenchmarkTexts.read_simplified),
    "traditional": ("traditional text", BenchmarkTexts.read_traditional),
    "chat": ("chat", BenchmarkTexts.read_chat),
    "mixed": ("mixed scripts", BenchmarkTexts.read_mixed_script),
}
# Table name -> row name -> row. --rows accepts both types of name.
TABLES: dict[str, dict[str, Row]] = {
    "docs": {
        **{
            f"doc-{name}": Row(f"`nlp(text)`, {title}", "2.5x / 2x", partial(create_doc_case, read_text))
            for name, (title, read_text) in _TEXT_TYPES.items()
        },
        **{
            f"zone-{name}": Row(
                f"a zone for each text, {title}", "3x", partial(create_memory_zone_case, read_text)
            )
            for name, (title, read_text) in _TEXT_TYPES.items()
        },
        "pipe": Row("`nlp.pipe`", "2.5x / 2x", create_pipe_case),
        "component": Row("the component", "", create_component_case),
    },
    "strings": {
        **{
            f"cut-{name}": Row(f"`cut`, {title}", "2x", partial(create_cut_case, read_text))
            for name, (title, read_text) in _TEXT_TYPES.items()
        },
        "line": Row(
            "`cut`, one 10 MB line", "2x", partial(create_cut_case, BenchmarkTexts.build_single_line)
        ),
        "first": Row(
            "`cut`, the first 200,000 characters",
            "1.7x",
            partial(create_cut_case, BenchmarkTexts.read_first_lines),
            has_warm_passes=False,
        ),
        "queries": Row(
            "`cut`, queries of 4 to 15 characters",
            "2x",
            partial(create_cut_case, BenchmarkTexts.generate_queries),
        ),
        "command": Row(
            "`greedycws cut`, 100 MB, one thread",
            "3x",
            partial(create_command_case, 1),
            has_warm_passes=False,
        ),
        "user-words": Row("`cut`, a million user words", "0.67x", create_user_words_case),
        "start": Row("import, load and first cut", "0.67x", create_cold_start_case),
    },
    "more": {
        "cut-long": Row(
            "`cut`, 3 million characters", "2x", partial(create_cut_case, BenchmarkTexts.read_long_text)
        ),
        "arrow": Row("Arrow column", "3x", create_arrow_case),
        "arrow-threads": Row("Arrow column, two threads", "1.7x", create_arrow_threads_case),
        "batch-threads": Row("`cut_batch`, two threads", "1.3x", create_batch_threads_case),
        "command-threads": Row(
            "`greedycws cut`, 100 MB, two threads",
            "3x",
            partial(create_command_case, 2),
            has_warm_passes=False,
        ),
        "spacy": Row("`nlp(text)`", "", create_spacy_tokenizers_case),
    },
}
