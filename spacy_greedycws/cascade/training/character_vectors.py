"""Initialize the character embeddings from a word2vec file or from co-occurrences in the training text."""

import re
from typing import Any

import numpy as np
from thinc.api import Model, Optimizer

from ...errors import InputError
from ...text.alphabet import Alphabet, Shape
from ...text.buffer import PADDING_ID
from ...util.files import read_records

_VECTOR_NORM = 3  # the norm of the vectors, which scales the effect of a projection update
_FIELD = re.compile(r"[^ \t\r\n]+")  # word2vec's separators only: a key may be or contain U+3000


class CharacterVectors:
    """Overwrites the `rows` of the layer `embed` with the first columns of `vectors`, scaled to its std.

    If `vectors` is wider than the layer, a projection from it is learned, and each update of the projection
    is added to the rows. A rare character therefore receives the updates of similar frequent characters.
    """

    def __init__(self, rows: np.ndarray, vectors: np.ndarray, embed: Model) -> None:
        table = embed.get_param("E")
        self.embed, self.rows, width = embed, rows, min(table.shape[1], vectors.shape[1])
        vectors = vectors - vectors.mean(axis=0)
        table[rows, :width] = vectors[:, :width] * (table.std() / max(vectors[:, :width].std(), 1e-6))
        self.vectors = vectors * (_VECTOR_NORM / max(np.sqrt(vectors.var(axis=0).sum()), 1e-6))

    def finish_update(self, optimizer: Optimizer) -> None:
        """Update the projection. Call this before the layer's `finish_update`, which clears its gradient."""
        table = self.embed.get_param("E")
        if self.vectors.shape[1] > table.shape[1] and self.embed.has_grad("E"):
            gradient: Any = self.vectors.T @ self.embed.get_grad("E")[self.rows]
            step, _ = optimizer((self.embed.id, "projection"), np.zeros_like(gradient), gradient)
            table[self.rows] += self.vectors @ step


def read_vectors(path: str, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """Read the word2vec text file `path`. Return its characters' ids in `alphabet`, and their vectors."""
    vectors: dict[int, np.ndarray] = {}
    width = 0
    for line_number, line in read_records(path):
        key, *values = _FIELD.findall(line) or [""]
        # Skip the optional header with the sizes, and whitespace keys, whose lines start with whitespace.
        if (
            len(key) != 1
            or not line.startswith(key)
            or key.isspace()
            or (line_number == 1 and len(values) == 1)
        ):
            continue
        width = width or max(len(values), 1)
        try:
            vector = np.asarray_chkfinite(values, dtype=np.float32).reshape(width)
        except ValueError:
            raise InputError(
                f"{path}, line {line_number}: expected a character and {width} numbers."
            ) from None
        pretoken_id = int(alphabet.table[ord(key)])
        # A character's own vector takes priority over that of a variant that normalizes to it.
        if pretoken_id >= Shape.N_RESERVED and (
            pretoken_id not in vectors or alphabet.characters[pretoken_id - Shape.N_RESERVED] == ord(key)
        ):
            vectors[pretoken_id] = vector
    if not vectors:
        raise InputError(f"{path} must contain a vector for at least one character of the corpus.")
    return np.array(list(vectors)), np.array(list(vectors.values()))


_WINDOW_RADIUS = 3  # pretokens on each side
_MAX_CONTEXT_IDS = 1200  # ids are sorted by frequency, and only the most frequent are context features
MIN_CHARACTER_COUNT = 3
_SMOOTHING = 0.75  # the exponent of context counts, as in word2vec; without it, rare contexts dominate


def compute_ppmi_vectors(ids: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the `ids` with at least MIN_CHARACTER_COUNT occurrences, and a unit-length vector for each.

    The vectors are the first `width` principal components of each character's positive pointwise mutual
    information (PPMI) with its context. Skip-gram word2vec factorizes a similar matrix (Levy and Goldberg
    2014).
    """
    id_counts = np.bincount(ids)
    n_columns = min(len(id_counts), _MAX_CONTEXT_IDS)
    counts = np.zeros((2, len(id_counts) * n_columns), np.float32)
    for distance in range(1, _WINDOW_RADIUS + 1):
        left, right = ids[:-distance], ids[distance:]
        for side, (target, context) in enumerate([(left, right), (right, left)]):
            mask = context < n_columns
            np.add.at(
                counts[side],
                target[mask].astype(np.intp) * n_columns + context[mask],
                np.float32(1 / distance),
            )
    id_counts[PADDING_ID] = 0
    rows = np.flatnonzero(id_counts >= MIN_CHARACTER_COUNT)
    cooccurrences = np.hstack(list(counts.reshape(2, len(id_counts), n_columns)[:, rows]))
    context_weights = cooccurrences.sum(axis=0) ** _SMOOTHING + 1e-9
    expected = np.outer(cooccurrences.sum(axis=1) + 1e-9, context_weights / context_weights.sum())
    ppmi = np.log(np.maximum(cooccurrences / expected, 1))
    eigenvalues, eigenvectors = np.linalg.eigh(ppmi.T @ ppmi)
    vectors = ppmi @ (eigenvectors / np.maximum(eigenvalues, 1e-3) ** 0.25)[:, ::-1][:, :width]
    return rows, vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
