"""Store the teacher's words and tags without their text, to rebuild the student without labelling.

For each source, the file holds a checksum of its sentences, which of them are labelled, whether a word starts
at each character, and each word's tag. Sorting those values by the surrounding characters puts equal values
together, which makes them compress several times better.
"""

import hashlib
import lzma
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, compress, islice, pairwise
from pathlib import Path

import numpy as np

from spacy_greedycws.teacher.examples import Prediction
from spacy_greedycws.teacher.standard import WordStandard
from spacy_greedycws.teacher.tags import TAG_IDS, TAGS
from spacy_greedycws.text.alphabet import to_code_points
from spacy_greedycws.util.files import open_atomic_writer

from .substitution import TaggedWords
from .texts import Sources

type Labels = dict[str, dict[str, TaggedWords]]  # for each source, the tagged words of each labelled sentence


def decode_prediction(standard: WordStandard, sentence: str, prediction: Prediction) -> TaggedWords:
    """Return the words of `sentence`, each with the most common tag of its characters. Whitespace is X."""
    tag_ids = iter(prediction.tag_ids.tolist())
    tagged_words = []
    for word in standard.decode_words(sentence, prediction.gap_logits):
        if word.isspace():
            tagged_words.append((word, "X"))
        else:  # reversed, so that the head of a compound wins a tie
            word_tag_ids = list(islice(tag_ids, len(word)))[::-1]
            tagged_words.append((word, TAGS[Counter(word_tag_ids).most_common(1)[0][0]]))
    return tagged_words


def write_labels(path: Path, labels: Labels, sources: Sources, fingerprint: str) -> None:
    """Write the `labels` that the teacher with this `fingerprint` gave to sentences of `sources`."""
    arrays = {}
    for name, labelled in labels.items():
        mask = np.array([sentence in labelled for sentence in sources[name]], dtype=np.uint8)
        sentences = list(compress(sources[name], mask))
        tagged_words = list(chain.from_iterable(map(labelled.__getitem__, sentences)))
        code_points = to_code_points("".join(sentences))
        lengths = np.array([len(word) for word, _ in tagged_words], dtype=np.int64)
        starts = np.cumsum(lengths) - lengths
        is_start = np.zeros(len(code_points), dtype=np.uint8)
        is_start[starts] = 1
        tag_ids = np.array([TAG_IDS[tag] for _, tag in tagged_words], dtype=np.uint8)
        parts = mask, is_start[_sort_gaps(code_points)], tag_ids[_sort_words(code_points, starts)]
        key = _compute_key(name, sources[name], fingerprint)
        arrays[key] = np.frombuffer(lzma.compress(np.concatenate(parts).tobytes()), np.uint8)
    with open_atomic_writer(path) as file:
        np.savez(file, allow_pickle=False, **arrays)


def read_labels(path: Path, sources: Sources, fingerprint: str) -> Labels:
    """Return the labels in `path` that the teacher with this `fingerprint` made from the same `sources`."""
    labels = {}
    with np.load(path) as arrays:
        for name, sentences in sources.items():
            if (key := _compute_key(name, sentences, fingerprint)) in arrays:
                labels[name] = _decode_source(sentences, lzma.decompress(arrays[key].tobytes()))
    return labels


def _decode_source(sentences: Sequence[str], data: bytes) -> dict[str, TaggedWords]:
    mask, values = np.split(np.frombuffer(data, np.uint8), [len(sentences)])
    sentences = list(compress(sentences, mask))
    text = "".join(sentences)
    code_points = to_code_points(text)
    is_start = np.empty(len(text), dtype=np.uint8)
    is_start[_sort_gaps(code_points)] = values[: len(text)]
    starts = np.flatnonzero(is_start)
    tag_ids = np.empty(len(starts), dtype=np.uint8)
    tag_ids[_sort_words(code_points, starts)] = values[len(text) :]
    words = (text[start:end] for start, end in pairwise([*starts.tolist(), len(text)]))
    tagged_words = list(zip(words, map(TAGS.__getitem__, tag_ids.tolist()), strict=True))
    bounds = np.searchsorted(starts, list(accumulate(map(len, sentences), initial=0))).tolist()
    return {
        sentence: tagged_words[start:end]
        for sentence, (start, end) in zip(sentences, pairwise(bounds), strict=True)
    }


def _compute_key(name: str, sentences: Sequence[str], fingerprint: str) -> str:
    checksum = hashlib.sha256("\n".join([fingerprint, *sentences]).encode(errors="surrogatepass"))
    return f"{name}.{checksum.hexdigest()[:16]}"


def _sort_gaps(code_points: np.ndarray) -> np.ndarray:
    """Return the order of the gaps by the character after, the one before, and the next on each side."""
    return np.lexsort([np.roll(code_points, shift) for shift in (2, -1, 1, 0)])


def _sort_words(code_points: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return the order of the words by their last character, length, first character and next character."""
    ends = np.append(starts[1:], len(code_points))[: len(starts)]
    following = code_points.take(ends, mode="clip")
    return np.lexsort([following, code_points[starts], ends - starts, code_points[ends - 1]])
