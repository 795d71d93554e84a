"""Label many sequences, with a progress bar and a cache file from which an interrupted run resumes."""

import base64
import json
import math
import time
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

import numpy as np
from tqdm import tqdm

from .examples import Prediction
from .model import Teacher

_BATCH_SIZE = 400  # sequences: enough to group by length, and a few seconds of work on a CPU


def label_sequences(teacher: Teacher, sequences: Sequence[str], cache_path: Path) -> list[list[str]]:
    """Return the words of each of `sequences`. Predictions already in `cache_path` are reused."""
    predictions = predict_with_cache(teacher, sequences, cache_path)
    return [teacher.standard.decode_words(text, predictions[text].gap_logits) for text in sequences]


def predict_with_cache(
    teacher: Teacher, sequences: Sequence[str], cache_path: Path, timeout: float | None = None
) -> dict[str, Prediction]:
    """Predict `sequences` in order until `timeout` seconds have passed, reusing those in `cache_path`."""
    deadline = math.inf if timeout is None else time.monotonic() + timeout
    predictions = _read_cache(cache_path, teacher.fingerprint)
    if not predictions:
        cache_path.parent.mkdir(parents=True, exist_ok=True)
        cache_path.write_text(teacher.fingerprint)
    pending = [sequence for sequence in dict.fromkeys(sequences) if sequence not in predictions]
    total = sum(map(len, set(sequences)))
    cached_count = total - sum(map(len, pending))
    progress = tqdm(desc="Labelling", total=total, initial=cached_count, unit=" characters", unit_scale=True)
    batch_size = _BATCH_SIZE if timeout is None else _BATCH_SIZE // 4
    with progress, cache_path.open("a", encoding="ascii") as file:
        for batch in batched(pending, batch_size, strict=False):
            if time.monotonic() >= deadline:
                break
            for sequence, prediction in zip(batch, teacher.predict_sequences(batch), strict=True):
                predictions[sequence] = prediction
                arrays = (base64.b64encode(array.tobytes()).decode() for array in prediction)
                # The newline comes first, so that a record is never appended to a truncated one.
                file.write("\n" + json.dumps([sequence, *arrays]))
            file.flush()
            progress.update(sum(map(len, batch)))
            if timeout is not None and (rate := progress.format_dict["rate"]):
                progress.total = min(total, progress.n + int(rate * max(deadline - time.monotonic(), 0)))
    return {sequence: predictions[sequence] for sequence in sequences if sequence in predictions}


def _read_cache(path: Path, fingerprint: str) -> dict[str, Prediction]:
    """Return the predictions in `path`, or none if a teacher with another `fingerprint` wrote them.

    The cache holds logits and not words, so that it stays valid when the word standard changes.
    """
    lines = path.read_text(encoding="ascii", errors="replace").split("\n") if path.exists() else []
    if lines[:1] != [fingerprint]:
        return {}
    predictions = {}
    for line in lines[1:]:
        try:
            sequence, logits, tag_ids = json.loads(line)
        except ValueError:  # the run was interrupted while it wrote this record
            continue
        predictions[sequence] = Prediction(
            np.frombuffer(base64.b64decode(logits), np.float16).reshape(-1, 2),
            np.frombuffer(base64.b64decode(tag_ids), np.uint8),
        )
    return predictions
