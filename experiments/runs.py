"""Parallel training runs on the Bakeoff corpora. The result of a finished run is cached on disk."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.corpus import read_corpus
from spacy_greedycws.evaluation import evaluate, score
from spacy_greedycws.util.files import open_atomic_writer

LEARNER = "components.greedycws_trainer.learner"
_NUMBER_OR_LATIN = re.compile(r"[\d.．%％]+|[A-Za-zＡ-Ｚａ-ｚ]+")
type RunResult = dict[str, Any]


class TrainingRun(NamedTuple):
    name: str
    corpus: str
    config: str
    overrides: dict[str, Any]
    refit: bool = False


def run_experiments(
    runs: Iterable[TrainingRun], data: Path, directory: Path, jobs: int
) -> dict[str, RunResult]:
    """Train and test `runs` on the Bakeoff directory `data`, `jobs` at a time, and return results by name.

    Each run writes to a subdirectory of `directory`.
    """
    with ThreadPoolExecutor(jobs) as pool:
        return dict(
            pool.map(lambda run: (run.name, _load_or_compute_result(run, data, directory / run.name)), runs)
        )


def _load_or_compute_result(run: TrainingRun, data: Path, directory: Path) -> RunResult:
    result_path = directory / "result.json"
    if not result_path.exists():
        directory.mkdir(parents=True, exist_ok=True)
        result = _train_model(run, data, directory) | _evaluate_model(
            Segmenter.load(directory), run.corpus, data
        )
        with open_atomic_writer(result_path) as file:
            file.write(json.dumps(result, indent=1).encode())
        print(f"{run.name}: F1 {result['f1']:.2%}", flush=True)
    return json.loads(result_path.read_bytes())


def _train_model(run: TrainingRun, data: Path, directory: Path) -> RunResult:
    log_path, curve_path = directory / "log.txt", directory / "curve.jsonl"
    curve_path.unlink(missing_ok=True)  # spaCy's logger does not overwrite the file of an interrupted run
    command = [
        *(
            sys.executable,
            "-m",
            "spacy_greedycws",
            "train",
            data / "training" / f"{run.corpus}_training.utf8",
        ),
        *(
            "--config",
            run.config,
            "--output",
            directory,
            "--overwrite",
            "--refit" if run.refit else "--no-refit",
        ),
        *(f"--{key}={json.dumps(value)}" for key, value in run.overrides.items()),
        *([] if run.refit else [f"--training.logger.output_file={curve_path}"]),
    ]
    with log_path.open("wb") as output:
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # one core per run
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        last_line = log_path.read_text("utf-8").strip().rpartition("\n")[2]
        raise InputError(f"Run {run.name} failed: {last_line!r}. See {log_path}.")
    result = {
        "dev_f1": json.loads((directory / "meta.json").read_bytes())["performance"]["token_f"],
        "training_seconds": usage.ru_utime + usage.ru_stime,
        "peak_megabytes": usage.ru_maxrss / 1024,
    }
    if not run.refit:
        points = [json.loads(line) for line in curve_path.read_bytes().splitlines()]
        best = max(point["score"] for point in points)
        # Convergence is the first epoch within 0.1 points of the best development F1, which is itself noisy.
        result["epochs"] = next(point["epoch"] + 1 for point in points if point["score"] >= best - 0.001)
    return result


def get_gold_path(data: Path, corpus: str) -> Path:
    return data / "gold" / ("as_testing_gold.utf8" if corpus == "as" else f"{corpus}_test_gold.utf8")


def _evaluate_model(segmenter: Segmenter, corpus: str, data: Path) -> RunResult:
    gold = list(read_corpus(get_gold_path(data, corpus)))
    texts = list(map("".join, gold))
    start = time.thread_time()
    segmenter.cut_batch(texts)
    result = {"test_seconds": time.thread_time() - start, **evaluate(segmenter, gold)._asdict()}
    model: Any = segmenter.model

    def is_long_lexicon_word(word: str) -> bool:
        return len(_NUMBER_OR_LATIN.sub("0", word)) > 4 and model.contains_word(word)

    # The released code of Cai et al. 2017 copies punctuation and long words from the gold file.
    for key, is_given in {
        "clauses_f1": _is_punctuation,
        "authors_f1": lambda word: _is_punctuation(word) or is_long_lexicon_word(word),
    }.items():
        result[key] = score(
            gold, (_segment_with_given_words(segmenter, words, is_given) for words in gold)
        ).f1
    if model.has_boundary_model:
        result["linear_f1"] = evaluate(Segmenter(model.with_settings(threshold=0)), gold).f1
    return result


def _is_punctuation(word: str) -> bool:
    return not re.search(r"\w", word)


def _segment_with_given_words(
    segmenter: Segmenter, gold: Sequence[str], is_given: Callable[[str], bool]
) -> list[str]:
    """Copy the words of `gold` that satisfy `is_given`, and segment each span between them separately."""
    words: list[str] = []
    for given, group in groupby(gold, is_given):
        span_words = list(group)
        words += span_words if given else segmenter.cut("".join(span_words))
    return words


def format_mean_and_range(scores: list[float]) -> str:
    spread = f" ({min(scores):.2f} to {max(scores):.2f})" if len(scores) > 1 else ""
    return f"{mean(scores):.2f}{spread}"
