"""Behaviour under load, on Linux: scaling on long lines, memory over many sentences, and Ctrl-C."""

import random
import re
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from enum import StrEnum
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Annotated, Any

from typer import Option

import spacy_greedycws as greedycws
from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.text.character_types import HAN_RANGES

from .data import BenchmarkTexts
from .measure import GREEDYCWS_EXECUTABLE, WARMUP_TEXT, describe_hardware, format_table, run_in_new_process
from .options import DataDirectory, ModelSource, Scale

_OVERLAPS = "overlapping user words"
# The string that each long line repeats. None means the Han characters of real text.
_LINE_PATTERNS = {
    "no punctuation": None,
    "one character": "哈",
    "digits": "1234567890",
    "`a.a.a.`": "a.",
    "`@@@`": "@",
    "`a@a@`": "a@",
    "`http://`": "http://",
    "combining marks": "\u0301",
    _OVERLAPS: "哈",
}
_SENTENCES_PER_ZONE = 1000


def _read_memory_bytes(field: str) -> int:
    """Read `field` of the process status in bytes: VmRSS is the resident memory, and VmHWM its peak."""
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def _measure_line(texts: BenchmarkTexts, model: str, line_type: str, length: int) -> str:
    pattern = _LINE_PATTERNS[line_type] or re.sub(f"[^{HAN_RANGES}]", "", "".join(texts.read_long_text()))
    line = (pattern * (length // len(pattern) + 1))[:length]
    segmenter = Segmenter.load(model)
    if line_type == _OVERLAPS:  # the short entry matches at every offset, and the others almost match
        segmenter.add_words(["哈哈", *("哈" * size + "嘿" for size in range(1, 199))])
    segmenter.cut(WARMUP_TEXT)
    Path("/proc/self/clear_refs").write_text("5")  # resets VmHWM
    before, start = _read_memory_bytes("VmRSS"), time.process_time()
    words = segmenter.cut(line)
    seconds, peak = time.process_time() - start, _read_memory_bytes("VmHWM")
    assert "".join(words) == line
    return f"{seconds / length * 1e9:.0f} ns, {(peak - before) / length:.0f} B"


def measure_long_lines(texts: BenchmarkTexts, model: str) -> str:
    lengths = [int(millions * 1e6 * texts.scale) for millions in (1, 3, 10)]
    rows = [
        [line_type, *(run_in_new_process(_measure_line, texts, model, line_type, n) for n in lengths)]
        for line_type in _LINE_PATTERNS
    ]
    return format_table(
        ["time and peak memory per character", *(f"{length:,} characters" for length in lengths)], rows
    )


def _generate_unique_sentences(text: str) -> Iterator[str]:
    """Yield unique sentences: two random substrings of `text` around a counter."""
    randrange = random.Random(0).randrange
    for counter in range(1 << 62):
        first, second = randrange(len(text)), randrange(len(text))
        yield f"{text[first : first + 10]}{counter}{text[second : second + 10]}"


def _measure_memory_growth(texts: BenchmarkTexts, model: str, use_spacy: bool) -> list[str]:
    process: Callable[[str], Any] = Segmenter.load(model).cut
    zone: Callable[[], Any] = nullcontext
    if use_spacy:
        import spacy

        process = nlp = spacy.blank("zh", config=greedycws.config(model))
        zone = nlp.memory_zone
    sentences = _generate_unique_sentences("".join(texts.read_long_text()))

    def process_sentences(count: float) -> int:
        for _ in range(round(count * texts.scale / _SENTENCES_PER_ZONE)):
            with zone():
                for sentence in islice(sentences, _SENTENCES_PER_ZONE):
                    process(sentence)
        return _read_memory_bytes("VmRSS")

    warm_bytes = process_sentences(200_000)
    return [
        f"{warm_bytes / 1e6:.0f} MB",
        *(f"{(process_sentences(1_000_000) - warm_bytes) / 1e6:+.1f} MB" for _ in range(5)),
    ]


def measure_memory(texts: BenchmarkTexts, model: str) -> str:
    interfaces = {"`Segmenter.cut`": False, "`nlp` in `memory_zone`": True}
    rows = [
        [name, *run_in_new_process(_measure_memory_growth, texts, model, use_spacy)]
        for name, use_spacy in interfaces.items()
    ]
    counts = [f"{millions * 1e6 * texts.scale:,.0f} sentences" for millions in range(1, 6)]
    return format_table(["memory", "after warm-up", *counts], rows)


def _time_interrupt(call: Callable[[], Any], delay_seconds: float = 0.5) -> str:
    signal.signal(signal.SIGALRM, signal.default_int_handler)  # acts as SIGINT; the timer needs no GIL
    signal_time = time.perf_counter() + delay_seconds
    signal.setitimer(signal.ITIMER_REAL, delay_seconds)
    try:
        call()
    except KeyboardInterrupt:
        return f"{(time.perf_counter() - signal_time) * 1e3:.0f} ms"
    signal.alarm(0)
    return "finished before the signal"


def measure_interrupt_latency(texts: BenchmarkTexts, model: str) -> str:
    import pyarrow as pa

    from spacy_greedycws.arrow import cut_column

    segmenter, lines = Segmenter.load(model), list(islice(cycle(texts.read_simplified()), 1_000_000))
    column = pa.array(lines)
    calls = {
        "`cut_batch`": partial(segmenter.cut_batch, lines),
        "Arrow": partial(cut_column, segmenter, column),
    }
    rows = [
        [f"{name}, threads={threads}", _time_interrupt(partial(call, threads=threads))]
        for name, call in calls.items()
        for threads in (1, 2)
    ]
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        print(*lines, sep="\n", file=file, flush=True)
        command = [GREEDYCWS_EXECUTABLE, "cut", file.name, "--model", model]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            time.sleep(1)
            start = time.perf_counter()
            process.send_signal(signal.SIGINT)
        latency = f"{(time.perf_counter() - start) * 1e3:.0f} ms"
        rows.append(["`greedycws cut`", latency if process.returncode else "finished before the signal"])
    return format_table(["Ctrl-C in a batch of a million lines", "time to stop"], rows)


CHECKS = {"growth": measure_long_lines, "memory": measure_memory, "interrupt": measure_interrupt_latency}
CheckName = StrEnum("CheckName", list(CHECKS))


def main(
    data: DataDirectory,
    model: ModelSource = "default",
    scale: Scale = 1.0,
    checks: Annotated[
        list[CheckName] | None, Option(help="A check to run; repeatable. Default: all.")
    ] = None,
) -> None:
    """Measure scaling on long lines, memory over many sentences, and the latency of Ctrl-C. Linux only."""
    print(f"{describe_hardware()}. Model: {model}.\n")
    with TemporaryDirectory() as temp_directory:
        texts = BenchmarkTexts(data, scale, Path(temp_directory))
        for name in checks or CHECKS:
            print(CHECKS[name](texts, model), flush=True)


if __name__ == "__main__":
    run_script(main)
