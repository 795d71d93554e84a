"""Segment a list of strings with the GIL released."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import cython
from cython.cimports.cpython.unicode import PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from cython.cimports.libc.stdint import int32_t
from cython.cimports.libc.string import memcpy
from cython.cimports.spacy_greedycws.batch.strings import Text
from cython.cimports.spacy_greedycws.core.predictor import Predictor, Stage
from cython.cimports.spacy_greedycws.core.segmenter_base import filter_words, get_search_tokens
from cython.cimports.spacy_greedycws.text.buffer import ByteBuffer, TextBuffer, validate_text

from ..user.stop_words import to_stop_word_set
from .thread_pool import map_batches

# Characters per batch: 1 to 2 ms of work, which balances the threads and keeps Ctrl-C responsive.
_BATCH_SIZE = cython.declare(cython.Py_ssize_t, 1 << 15)


def cut_batch(
    predictor: Predictor,
    texts: Iterable[str],
    threads: object,
    whitespace: object,
    stop_words: Any,
    search: object,
) -> list[list[str]]:
    """Return the words of each of `texts`. The options are those of `Segmenter.cut_batch`."""
    if isinstance(texts, str):
        raise TypeError("texts must be an iterable of str, not one str. To segment one text, use cut.")
    stop_word_set = None if stop_words is None else to_stop_word_set(stop_words)
    process_batch = partial(_search_texts if search else _cut_texts, predictor, whitespace, stop_word_set)
    return [
        words
        for batch in map_batches(process_batch, _iter_batches(texts), threads, predictor)
        for words in batch
    ]


def _iter_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    batch: list = []
    size: cython.Py_ssize_t = 0
    for text in texts:
        validate_text(text)
        batch.append(text)
        size += PyUnicode_GET_LENGTH(text) + 1
        if size >= _BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _search_texts(predictor: Predictor, whitespace: cython.bint, stop_word_set: object, batch: list) -> list:
    return [
        [token[0] for token in get_search_tokens(predictor, text, whitespace, stop_word_set)]
        for text in batch
    ]


def _cut_texts(predictor: Predictor, whitespace: cython.bint, stop_word_set: object, batch: list) -> list:
    count: cython.Py_ssize_t = len(batch)
    text_memory: ByteBuffer = ByteBuffer()
    texts = cython.cast(cython.pointer[Text], text_memory.reserve(count * cython.sizeof(Text)))
    size: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for i in range(count):
        text = batch[i]
        validate_text(text)
        texts[i] = Text(PyUnicode_KIND(text), PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))
        size += texts[i].length + 2
    # For each text: its word count, then its word bounds.
    result_memory: ByteBuffer = ByteBuffer()
    results = cython.cast(cython.pointer[int32_t], result_memory.reserve(4 * size))
    cursor: cython.pointer[int32_t] = results
    buffer: TextBuffer = predictor.acquire_buffer()
    with cython.nogil:
        for i in range(count):
            buffer.load_characters(texts[i].kind, texts[i].data, texts[i].length)
            predictor.predict_boundaries(buffer, Stage.POSTPROCESS)
            cursor[0] = buffer.n_words
            memcpy(cursor + 1, buffer.word_bounds, 4 * (buffer.n_words + 1))
            cursor += buffer.n_words + 2
    predictor.release_buffer(buffer)
    segmentations = []
    for text in batch:
        segmentations.append(
            filter_words(
                predictor.word_cache.get_words(text, results + 1, results[0]), whitespace, stop_word_set
            )
        )
        results += results[0] + 2
    return segmentations
