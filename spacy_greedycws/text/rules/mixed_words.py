"""Join a model's mixed-script words, which contain Latin letters and Han characters: 卡拉OK, AA制.

A word is joined only if the model predicts boundaries at both ends, so AA制 is not joined in AA制度. Matching
ignores case and width. Words are hashed by their first run of letters, so a text without letters needs no
lookup.
"""

from collections.abc import Sequence

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, uint8_t, uint32_t
from cython.cimports.libc.string import memchr, memset
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.rules.mixed_words import N_BUCKETS, MixedWordSpan

from ...errors import ModelError
from .rule_set import MAX_MIXED_WORD_LENGTH, MAX_MIXED_WORDS

_MAX_SPANS_PER_RUN = cython.declare(cython.int, 2)  # per run of letters: 唱K歌 has 唱K and K歌


@cython.final
@cython.cclass
class MixedWords:
    """A hash table of `words`. `ids` is an alphabet's table, with non-reserved ids from `first_own_id`."""

    def __init__(self, words: Sequence[str], ids: np.ndarray, first_own_id: int) -> None:
        if len(words) > MAX_MIXED_WORDS:
            raise ModelError(f"mixed_words must have at most {MAX_MIXED_WORDS:,} words, got {len(words):,}")
        if (length := max(map(len, words), default=0)) > MAX_MIXED_WORD_LENGTH:
            raise ModelError(
                f"a mixed word must have at most {MAX_MIXED_WORD_LENGTH} characters, got {length}"
            )
        self.ids, self.first_own_id = ids, first_own_id
        entries: uint32_t[:, ::1] = np.zeros((len(words), 3 + MAX_MIXED_WORD_LENGTH), dtype=np.uint32)
        buckets: int32_t[::1] = np.zeros(len(words), dtype=np.int32)
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for i, word in enumerate(sorted(words, key=len, reverse=True)):
            keys: cython.pointer[uint32_t] = cython.address(entries[i, 2])
            for k, char in enumerate(word):
                keys[k] = self.get_key(ord(char))
            k = 0
            while keys[k] and not _normalize_letter(keys[k]):
                k += 1
            entries[i, 0], entries[i, 1] = len(word), k
            if not keys[k]:
                raise ModelError(f"a mixed word must contain a Latin letter, got {word!r}")
            while _normalize_letter(keys[k]):  # terminates: a zero follows the keys
                buckets[i] = _update_hash(buckets[i], keys[k])
                k += 1
        order = np.argsort(buckets, kind="stable")
        self.entries = np.asarray(entries)[order]
        self.bucket_starts = np.searchsorted(np.asarray(buckets)[order], np.arange(N_BUCKETS + 1)).astype(
            np.int32
        )

    def get_key(self, code_point: uint32_t) -> uint32_t:
        """Return the comparison key of `code_point`: a lower-case letter, 0x110000 + its id, or itself."""
        if _normalize_letter(code_point):
            return _normalize_letter(code_point)
        if self.ids[code_point] >= self.first_own_id:
            return 0x110000 + self.ids[code_point]
        return code_point - 0xFEE0 if 0xFF00 < code_point < 0xFF5F else code_point

    def find_spans(self, buffer: TextBuffer) -> cython.int:
        """Record the candidate spans in `buffer`.

        Rule boundaries inside a span are reset to UNKNOWN, to distinguish them from later user boundaries.
        """
        chars: cython.pointer[uint32_t] = buffer.chars
        length: cython.Py_ssize_t = buffer.length if self.entries.shape[0] else 0
        i: cython.Py_ssize_t = 0
        entry: cython.Py_ssize_t
        while i < length:
            run_start: cython.Py_ssize_t = i
            bucket: int32_t = 0
            while i < length and _normalize_letter(chars[i]):
                bucket = _update_hash(bucket, _normalize_letter(chars[i]))
                i += 1
            if i > run_start:
                n_remaining: cython.int = _MAX_SPANS_PER_RUN
                for entry in range(self.bucket_starts[bucket], self.bucket_starts[bucket + 1]):
                    start: cython.Py_ssize_t = run_start - self.entries[entry, 1]
                    if n_remaining and self.matches_entry(
                        buffer, start, cython.address(self.entries[entry, 0])
                    ):
                        _append_span(buffer, start, start + self.entries[entry, 0])
                        n_remaining -= 1
            i += 1
        return 0

    def matches_entry(
        self, buffer: TextBuffer, start: cython.Py_ssize_t, entry: cython.pointer[cython.const[uint32_t]]
    ) -> cython.bint:
        end: cython.Py_ssize_t = start + entry[0]
        if (
            start < 0
            or end > buffer.length
            or buffer.gaps[start] >= GapState.INSIDE_PRETOKEN
            or buffer.gaps[end] >= GapState.INSIDE_PRETOKEN
        ):
            return False
        i: cython.Py_ssize_t = start
        while i < end and self.get_key(buffer.chars[i]) == entry[2 + i - start]:
            i += 1
        return i == end

    def join_spans(self, buffer: TextBuffer) -> cython.void:
        """Restore the rule boundaries, then join each span with outer boundaries and no user boundary."""
        spans: cython.pointer[MixedWordSpan] = cython.cast(
            cython.pointer[MixedWordSpan], buffer.mixed_word_spans.data
        )
        gaps: cython.pointer[uint8_t] = buffer.pretoken_gaps
        span: MixedWordSpan
        i: cython.Py_ssize_t
        k: cython.int
        for i in range(buffer.n_mixed_word_spans):
            span = spans[i]
            for k in range(1, span.end - span.start):
                if span.cleared_gaps >> k & 1 and buffer.gaps[span.start + k] == GapState.UNKNOWN:
                    gaps[_find_pretoken(buffer, span.start + k)] = GapState.BOUNDARY
        for i in range(buffer.n_mixed_word_spans):
            span = spans[i]
            first: cython.Py_ssize_t = _find_pretoken(buffer, span.start)
            last: cython.Py_ssize_t = _find_pretoken(buffer, span.end)
            user_boundary: cython.p_void = memchr(
                buffer.gaps + span.start + 1, GapState.BOUNDARY, span.end - span.start - 1
            )
            if (
                gaps[first] != GapState.NO_BOUNDARY
                and gaps[last] != GapState.NO_BOUNDARY
                and user_boundary == cython.NULL
                and first < last
            ):
                memset(gaps + first + 1, GapState.NO_BOUNDARY, last - first - 1)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _normalize_letter(code_point: uint32_t) -> uint32_t:
    """Return the lower-case ASCII form of a Latin `code_point` of either case or width, or else 0."""
    lower: uint32_t = (code_point - 0xFEE0 if code_point > 0xFF00 else code_point) | 32
    return lower if ord("a") <= lower <= ord("z") else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _update_hash(bucket: int32_t, letter: uint32_t) -> int32_t:
    return (bucket * 31 + letter) % N_BUCKETS


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _append_span(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.int:
    # At most every second character starts a run, so the first call reserves the capacity for all spans.
    capacity: cython.size_t = _MAX_SPANS_PER_RUN * (buffer.length // 2 + 1) * cython.sizeof(MixedWordSpan)
    span: cython.pointer[MixedWordSpan] = cython.cast(
        cython.pointer[MixedWordSpan], buffer.mixed_word_spans.reserve(capacity)
    )
    span += buffer.n_mixed_word_spans
    span[0] = MixedWordSpan(start, end, 0)
    buffer.n_mixed_word_spans += 1
    i: cython.Py_ssize_t
    for i in range(start + 1, end):
        if buffer.gaps[i] == GapState.BOUNDARY:
            buffer.gaps[i] = GapState.UNKNOWN
            span.cleared_gaps |= 1 << (i - start)
    return 0


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_pretoken(buffer: TextBuffer, offset: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the index of the pretoken that starts at `offset`, by binary search.

    The gap at `offset` is neither INSIDE_PRETOKEN nor UNBREAKABLE, since only the rules set those states.
    """
    low: cython.Py_ssize_t = 0
    high: cython.Py_ssize_t = buffer.n_pretokens
    while low < high:
        middle: cython.Py_ssize_t = (low + high) // 2
        if buffer.offsets[middle] < offset:
            low = middle + 1
        else:
            high = middle
    return low
