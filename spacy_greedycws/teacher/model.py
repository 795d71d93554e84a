"""The `Teacher`: a trained network, and the word standard that turns its logits into words."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import torch

from ..errors import ModelError
from .examples import Prediction
from .network import SETTINGS_FILE, WEIGHTS_FILE, GapNetwork, batch_by_length
from .preprocessing import normalize_text, split_sequences
from .standard import WordStandard

BUNDLED_TEACHER_DIRECTORY = Path(__file__).parent.parent / "models" / "teacher"
_CPU_BATCH_TOKENS = 1024  # a larger batch does not fit the cache
_ACCELERATOR_BATCH_TOKENS = 16384


class Teacher:
    """`base` is a directory or a hub name for the base model; by default, the one it was trained on.

    `directory` holds the adapters and heads. A GPU is used if there is one.
    """

    def __init__(self, base: str | None = None, directory: Path = BUNDLED_TEACHER_DIRECTORY) -> None:
        if not (directory / SETTINGS_FILE).is_file():
            raise ModelError(f"{directory} has no {SETTINGS_FILE}. Name the directory of a trained teacher.")
        self.network = GapNetwork.load(directory, base).merge_adapters()
        self.fingerprint = hashlib.sha256((directory / WEIGHTS_FILE).read_bytes()).hexdigest()
        self.standard = WordStandard.load(directory)

    def cut(self, texts: Iterable[str]) -> list[list[str]]:
        """Return the words of each of `texts`. Concatenated, they equal the text."""
        groups = [list(split_sequences(text)) for text in texts]
        sequences = list(chain.from_iterable(groups))
        logits = (prediction.gap_logits for prediction in self.predict_sequences(sequences))
        words = map(self.standard.decode_words, sequences, logits, strict=True)
        return [list(chain.from_iterable(islice(words, len(group)))) for group in groups]

    def predict_sequences(self, sequences: Sequence[str]) -> list[Prediction]:
        """Run the network on `normalize_text(sequence)` for each of `sequences`."""
        texts = list(map(normalize_text, sequences))
        predictions: dict[int, Prediction] = {}
        max_tokens = _CPU_BATCH_TOKENS if self.network.device.type == "cpu" else _ACCELERATOR_BATCH_TOKENS
        with torch.inference_mode():
            for batch in batch_by_length(texts, max_tokens):
                gap_logits, tag_logits = self.network([texts[index] for index in batch])
                outputs = gap_logits.half().cpu().numpy(), tag_logits.argmax(dim=2).byte().cpu().numpy()
                for index, logits, tag_ids in zip(batch, *outputs, strict=True):
                    length = len(texts[index])
                    predictions[index] = Prediction(logits[: length + 1], tag_ids[:length])
        return [predictions[index] for index in range(len(texts))]
