"""`greedycws cut`."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from ..batch.thread_pool import ParallelMap, open_parallel_map
from ..batch.utf8_segmenter import Utf8Segmenter
from ..errors import InputError
from ..segmenter import Segmenter
from ..util.files import STANDARD_STREAM, find_text_files, open_output, read_blocks
from . import options

_MIN_CHUNK_LENGTH = 8192  # characters; a shorter chunk does not repay the overhead of a thread


def cut(
    files: Annotated[
        list[str] | None,
        Argument(metavar="FILE", help="Text files, or directories of .txt files. Default: standard input."),
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="- is standard output.")] = "-",
    output_dir: Annotated[
        str | None, Option(metavar="DIR", help="Write a file here for each input, under the same name.")
    ] = None,
    delimiter: Annotated[
        str, Option(help=r"The word delimiter. \t is a tab.  [default: a space]", show_default=False)
    ] = " ",
    jsonl: Annotated[bool, Option("--jsonl", help="Write JSON Lines: text, words and offsets.")] = False,
    search: Annotated[bool, Option("--search", help="Also give the words inside long words.")] = False,
    whitespace: Annotated[
        bool | None,
        Option(help="Whether whitespace counts as words.  [default: only with --jsonl and without --search]"),
    ] = None,
    stop_words: Annotated[str | None, Option(metavar="FILE", help="Words to omit, one a line.")] = None,
    stop_words_format: options.StopWordsFormat = None,
    stop_words_column: options.StopWordsColumn = None,
    model: options.Model = "default",
    threshold: Annotated[
        float | None,
        Option(
            min=0, help="Score gaps with a smaller |logit| neurally. 0 is fastest.  [default: the model's]"
        ),
    ] = None,
    dictionaries: options.Dictionaries = None,
    dict_format: options.DictionaryFormat = None,
    dict_column: options.DictionaryColumn = None,
    dict_strength: options.DictionaryStrength = None,
    encoding: options.Encoding = "utf-8",
    dict_encoding: options.DictionaryEncoding = None,
    threads: Annotated[int, Option(min=1, max=64, help="The number of threads, except with --jsonl.")] = min(
        os.cpu_count() or 1, 4
    ),
) -> None:
    """Write a line of words for each line of text.

    Example: greedycws cut novel.txt --dict names.txt --output words.txt
    """
    if output_dir and output != STANDARD_STREAM:
        raise BadParameter("pass --output or --output-dir, not both.")
    sources = [
        source for name in files or [STANDARD_STREAM] for source in _find_input_files(name, output_dir)
    ]
    paths = [path for path, _ in sources]
    jobs = _map_output_paths(sources, output_dir) if output_dir else {output: paths}
    options.validate_outputs([*paths, *(dictionaries or ()), stop_words], jobs, model)
    segmenter = options.load_segmenter(
        model,
        dictionaries,
        dict_format,
        dict_encoding or encoding,
        dict_strength,
        threshold,
        column=dict_column,
    )
    stop_word_set = options.load_stop_words(
        stop_words, stop_words_format, stop_words_column, dict_encoding or encoding
    )
    if whitespace is None:
        whitespace = jsonl and not search
    cut_block: Callable[[str], bytes]
    if jsonl:  # built in Python, under the GIL
        cut_block, threads = partial(_format_json_lines, segmenter, whitespace, stop_word_set, search), 1
    else:
        utf8_segmenter = Utf8Segmenter(
            segmenter.predictor, whitespace=whitespace, stop_words=stop_word_set, search=search
        )
        cut_block = partial(utf8_segmenter.cut_lines, delimiter=delimiter.replace(r"\t", "\t"))
    with (
        open_parallel_map(threads, segmenter.predictor) as parallel_map,
        _open_progress_bar(paths, jobs) as update_progress,
    ):
        cut_in_parallel = partial(_map_chunks, parallel_map, threads, cut_block)
        for target, group in jobs.items():
            if output_dir:
                os.makedirs(os.path.dirname(target), exist_ok=True)
            with open_output(target) as file:
                for path in group:
                    results = map(cut_in_parallel, read_blocks(path, encoding, update_progress))
                    # Read ahead while the threads segment, except from a pipe, where that would delay output.
                    for result in _prefetch_results(results) if os.path.isfile(path) else results:
                        file.writelines(result)
                        file.flush()


def _format_json_lines(
    segmenter: Segmenter, whitespace: bool, stop_words: frozenset[str] | None, search: bool, block: str
) -> bytes:
    encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
    records = []
    for line in block[:-1].split("\n"):
        if search:
            offsets = [token[1:] for token in segmenter.search(line, whitespace, stop_words)]
        else:
            offsets = segmenter.spans(line, whitespace, stop_words)
        words = [line[start:end] for start, end in offsets]
        records.append(encode({"text": line, "words": words, "offsets": offsets}))
    return "\n".join([*records, ""]).encode()


def _find_input_files(name: str, output_dir: str | None) -> list[tuple[str, str]]:
    """Return the files that the argument `name` denotes, each with its path relative to `output_dir`."""
    if not os.path.isdir(name):
        return [(name, os.path.basename(name))]
    # A subdirectory may contain the output of an earlier run.
    output_path = Path(output_dir or name).resolve()
    skip_outputs = Path(name).resolve() in output_path.parents
    return [
        (path, os.path.relpath(path, name))
        for path in find_text_files(name)
        if not (skip_outputs and output_path in Path(path).resolve().parents)
    ]


def _map_output_paths(sources: list[tuple[str, str]], output_dir: str) -> dict[str, list[str]]:
    jobs: dict[str, list[str]] = {}
    for path, name in sources:
        if path == STANDARD_STREAM:
            raise BadParameter("--output-dir needs input files or directories, got standard input.")
        if (target := os.path.join(output_dir, name)) in jobs:
            raise InputError(
                f"{jobs[target][0]} and {path} have the same output {target}. Run one at a time."
            )
        jobs[target] = [path]
    return jobs


def _map_chunks(
    parallel_map: ParallelMap, threads: int, cut_block: Callable[[str], bytes], block: str
) -> Iterator[bytes]:
    """Apply `cut_block` to up to `threads` chunks of the lines of `block`. The threads start immediately."""
    n_chunks = min(threads, len(block) // _MIN_CHUNK_LENGTH)
    if n_chunks < 2:
        return map(cut_block, [block])
    ends = sorted({block.index("\n", len(block) * i // n_chunks - 1) + 1 for i in range(1, n_chunks + 1)})
    return parallel_map(cut_block, [block[start:end] for start, end in pairwise([0, *ends])])


def _prefetch_results(results: Iterator[Iterator[bytes]]) -> Iterator[Iterator[bytes]]:
    """Yield `results`, each only after the next one has been started."""
    return (result for result, _ in pairwise(chain(results, [iter(())])))


@contextmanager
def _open_progress_bar(paths: list[str], jobs: dict[str, list[str]]) -> Iterator[Callable[[int], object]]:
    """Yield a callback that advances a progress bar, unless the input or the output is a terminal too."""
    reads_terminal = STANDARD_STREAM in paths and sys.stdin.isatty()
    writes_terminal = STANDARD_STREAM in jobs and sys.stdout.isatty()
    if reads_terminal or writes_terminal or not sys.stderr.isatty():
        yield lambda size: None
        return
    from tqdm import tqdm

    has_known_size = all(os.path.isfile(path) and not path.endswith(".gz") for path in paths)
    total = sum(map(os.path.getsize, paths)) if has_known_size else None
    with tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update
