"""The stages of a segmentation. Every interface calls `Predictor.predict_boundaries`."""

from typing import Any

import cython
import numpy as np
from cython.cimports.spacy_greedycws.core.engine import Engine
from cython.cimports.spacy_greedycws.core.postprocessing import apply_preferred_words, split_forbidden_words
from cython.cimports.spacy_greedycws.core.predictor import Stage
from cython.cimports.spacy_greedycws.core.word_cache import WordCache
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.user.matcher import Matcher

# Characters; not worth the overhead below this.
_RELEASE_GIL_MIN_LENGTH = cython.declare(cython.Py_ssize_t, 512)
_MAX_POOLED_CAPACITY = cython.declare(cython.Py_ssize_t, 1 << 18)  # characters
_MAX_POOLED_BUFFERS = cython.declare(cython.Py_ssize_t, 16)


@cython.final
@cython.cclass
class Predictor:
    """An `engine` and an optional user dictionary, `matcher`. Both are immutable, so a job sees one state."""

    def __init__(self, engine: Engine, matcher: Matcher | None = None) -> None:
        self.engine, self.matcher = engine, matcher or None
        self.word_cache = WordCache()
        # The buffer pool. Slot 0 is swapped with None, because emptying and refilling a list allocates twice.
        self.buffers = [None]

    def with_matcher(self, matcher: Matcher | None) -> Predictor:
        """Return a predictor with another `matcher` that shares this one's word cache and buffer pool."""
        other: Predictor = Predictor.__new__(Predictor)
        other.engine, other.matcher = self.engine, matcher or None
        other.word_cache, other.buffers = self.word_cache, self.buffers
        return other

    def predict_boundaries(self, buffer: TextBuffer, last_stage: Stage) -> cython.int:
        """Fill `buffer.word_bounds`, running the stages up to and including `last_stage`.

        Only `explain`, `known_words` and training stop before POSTPROCESS.
        """
        self.engine.alphabet.apply_rules(buffer)
        self.apply_user_dictionary(buffer, last_stage)
        self.run_model(buffer, last_stage)
        self.postprocess_words(buffer, last_stage)
        buffer.find_words()
        return 0

    def apply_user_dictionary(self, buffer: TextBuffer, last_stage: Stage) -> cython.int:
        """Apply the user entries that do not depend on the model's output to `buffer`."""
        if last_stage >= Stage.USER_DICTIONARY and self.matcher is not None:
            self.matcher.apply_entries(buffer)
        return 0

    def run_model(self, buffer: TextBuffer, last_stage: Stage) -> cython.int:
        """Find the pretokens of `buffer` and decide the gaps between them."""
        self.engine.alphabet.find_pretokens(buffer)
        if last_stage >= Stage.BOUNDARY_MODEL:
            self.engine.score_gaps(buffer)
        if last_stage >= Stage.BEAM_SEARCH:
            self.engine.decode_gaps(buffer)
        if last_stage >= Stage.POSTPROCESS:
            self.engine.alphabet.join_mixed_words(buffer)
        return 0

    def postprocess_words(self, buffer: TextBuffer, last_stage: Stage) -> cython.int:
        """Apply the "prefer" and "never" entries to the model's output in `buffer`."""
        if last_stage < Stage.POSTPROCESS or self.matcher is None:
            return 0
        force_all: cython.bint = last_stage == Stage.EXPLAIN
        if self.matcher.preferred.count and apply_preferred_words(
            buffer, self.engine, self.matcher, force_all
        ):
            self.run_model(buffer, last_stage)
        if self.matcher.never.count:
            split_forbidden_words(buffer, self.engine, self.matcher)
        return 0

    def acquire_buffer(self) -> TextBuffer:
        """Take a buffer from the pool, or create one. The GIL protects the pool."""
        buffer: TextBuffer = self.buffers[0]
        if buffer is None:
            return self.buffers.pop() if len(self.buffers) > 1 else TextBuffer.__new__(TextBuffer)
        self.buffers[0] = None
        return buffer

    def release_buffer(self, buffer: TextBuffer) -> cython.int:
        """Return `buffer` to the pool, unless it is too large or the pool is full."""
        if buffer.capacity <= _MAX_POOLED_CAPACITY:
            if self.buffers[0] is None:
                self.buffers[0] = buffer
            elif len(self.buffers) < _MAX_POOLED_BUFFERS:
                self.buffers.append(buffer)
        return 0

    def segment_text(self, text: object) -> TextBuffer:
        """Segment `text` into a pooled buffer, which the caller passes to `release_buffer`."""
        buffer: TextBuffer = self.acquire_buffer()
        buffer.load_text(text)
        if buffer.length < _RELEASE_GIL_MIN_LENGTH:
            self.predict_boundaries(buffer, Stage.POSTPROCESS)
        else:
            with cython.nogil:
                self.predict_boundaries(buffer, Stage.POSTPROCESS)
        return buffer

    def cut(self, text: object) -> list:
        buffer: TextBuffer = self.segment_text(text)
        words = self.word_cache.get_words(text, buffer.word_bounds, buffer.n_words)
        self.release_buffer(buffer)
        return words

    def get_pretoken_ids(self, text: object) -> memoryview:
        """Return the ids of the pretokens of `text`, as uint16."""
        buffer: TextBuffer = self.acquire_buffer()
        buffer.load_text(text)
        self.predict_boundaries(buffer, Stage.RULES)
        data: bytes = cython.cast(cython.p_char, buffer.ids)[: 2 * buffer.n_pretokens]
        self.release_buffer(buffer)
        return memoryview(data).cast("H")

    def predict_pretokens(
        self, text: object, last_stage: Stage
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return the pretoken ids of `text`, and the offset, state and logit of each gap after `last_stage`.

        The ids have shape (n_pretokens,) and the others (n_pretokens + 1,). The logits are undefined before
        BOUNDARY_MODEL.
        """
        buffer: TextBuffer = self.acquire_buffer()
        buffer.load_text(text)
        with cython.nogil:
            self.predict_boundaries(buffer, last_stage)
        n_pretokens: cython.Py_ssize_t = buffer.n_pretokens
        arrays = (
            _copy_to_array(buffer.ids, n_pretokens, np.uint16),
            _copy_to_array(buffer.offsets, n_pretokens + 1, np.int32),
            _copy_to_array(buffer.pretoken_gaps, n_pretokens + 1, np.uint8),
            _copy_to_array(buffer.logits, n_pretokens + 1, np.int16),
        )
        self.release_buffer(buffer)
        return arrays

    def predict_gaps(self, text: object, last_stage: Stage) -> np.ndarray:
        """Return the gap states of `text` after `last_stage`, with shape (len(text) + 1,)."""
        _, offsets, pretoken_gaps, _ = self.predict_pretokens(text, last_stage)
        gaps = np.full(offsets[len(offsets) - 1] + 1, GapState.NO_BOUNDARY, dtype=np.uint8)
        gaps[offsets] = pretoken_gaps
        return gaps

    def predict_gap_states(self, text: object, last_stage: Stage) -> tuple[bytes, bytes]:
        """Return len(text) + 1 gap states twice: as set by rules and user entries, and after `last_stage`."""
        buffer: TextBuffer = self.acquire_buffer()
        buffer.load_text(text)
        self.predict_boundaries(buffer, last_stage)
        forced: bytes = buffer.gaps[: buffer.length + 1]
        i: cython.Py_ssize_t
        for i in range(buffer.n_pretokens):
            buffer.gaps[buffer.offsets[i]] = buffer.pretoken_gaps[i]
        final: bytes = buffer.gaps[: buffer.length + 1]
        self.release_buffer(buffer)
        return forced, final


@cython.cfunc
def _copy_to_array(data: cython.p_void, count: cython.Py_ssize_t, dtype: Any) -> object:
    size: cython.Py_ssize_t = count * np.dtype(dtype).itemsize
    return np.frombuffer(bytearray(cython.cast(cython.p_char, data)[:size]), dtype=dtype)
