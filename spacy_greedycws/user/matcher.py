"""Apply the user's words, patterns and hints to the gaps of a `TextBuffer`."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_FromKindAndData
from cython.cimports.libc.stdint import int8_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memchr, memset
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.rules.base import is_inside_grapheme, is_inside_latin_word, is_space
from cython.cimports.spacy_greedycws.user.wordset import (
    BLOCK,
    CUT_BEFORE,
    BlockMatches,
    WordSet,
    collect_match_starts,
)

from .patterns import find_spans

# In sixteenths of a logit: added at a hint's ends and subtracted inside it. Tuned on development data.
_HINT_WEIGHT = cython.declare(int8_t, 32)


@cython.final
@cython.cclass
class Matcher:
    """An immutable snapshot of the user dictionary: a word set for each strength, and the patterns.

    Splits are in `preferred` and `always`. core/postprocessing.py applies `preferred` and `never`.
    """

    def __init__(
        self, preferred: WordSet, always: WordSet, hints: WordSet, never: WordSet, patterns: tuple
    ) -> None:
        self.preferred, self.always, self.hints, self.never = preferred, always, hints, never
        self.patterns, self.has_patterns = patterns, len(patterns) > 0

    @property
    def word_sets(self) -> tuple[WordSet, WordSet, WordSet, WordSet]:
        """The word sets, in the order of `STRENGTHS`."""
        return self.preferred, self.always, self.hints, self.never

    def __len__(self) -> int:
        """Return the number of words and patterns."""
        n_words = self.preferred.count + self.always.count + self.hints.count + self.never.count
        return n_words + len(self.patterns)

    def contains_word(
        self, word: cython.pointer[cython.const[uint32_t]], length: cython.Py_ssize_t
    ) -> cython.bint:
        """Return whether `word` is an entry of any strength except "never"."""
        return (
            self.preferred.contains(word, length)
            or self.always.contains(word, length)
            or self.hints.contains(word, length)
        )

    def apply_entries(self, buffer: TextBuffer) -> cython.int:
        """Apply the entries that precede the model to `buffer`.

        Preferred words take priority over patterns, so if there are any, patterns run in postprocessing.
        """
        if self.has_patterns and not self.preferred.count:
            self.force_patterns(buffer, self.mark_forced_words(buffer))
        elif self.always.count:
            self.force_words(buffer, cython.NULL)
        if self.hints.count:
            self.apply_hints(buffer)
        return 0

    def mark_forced_words(self, buffer: TextBuffer) -> cython.pointer[uint8_t]:
        """Force the words of `always`. Return a mask of their characters, stored in `buffer.scratch`."""
        is_forced = cython.cast(cython.pointer[uint8_t], buffer.scratch.reserve(buffer.length))
        memset(is_forced, 0, buffer.length)
        if self.always.count:
            self.force_words(buffer, is_forced)
        return is_forced

    def force_words(self, buffer: TextBuffer, is_forced: cython.pointer[uint8_t]) -> cython.void:
        """Force the leftmost-longest matches of `always`, and flag them in `is_forced` unless it is NULL."""
        matches = cython.declare(BlockMatches)
        pool: cython.pointer[uint32_t] = cython.address(self.always.table.pool[0])
        starts = cython.declare(uint16_t[BLOCK])
        previous_end: cython.Py_ssize_t = 0
        block_index: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for block_index in range((buffer.length + BLOCK - 1) // BLOCK):
            block: cython.Py_ssize_t = block_index * BLOCK
            if self.always.scan_block(
                buffer, block, buffer.gaps + block, cython.NULL, 1, cython.address(matches)
            ):
                for i in range(collect_match_starts(cython.address(matches), buffer.length - block, starts)):
                    start: cython.Py_ssize_t = block + starts[i]
                    if start >= previous_end:
                        word: uint32_t = matches.words[starts[i]]
                        if matches.longer[starts[i]]:
                            word = self.always.find_long_match(buffer, start, word)
                        if word:
                            force_word(buffer, start, pool + word)
                            previous_end = start + pool[word]
                            if is_forced != cython.NULL:
                                memset(is_forced + start, 1, pool[word])

    def force_patterns(
        self, buffer: TextBuffer, is_forced: cython.pointer[cython.const[uint8_t]]
    ) -> cython.int:
        """Force the pattern matches that overlap no `is_forced` character. Return whether there was any."""
        previous_end: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        with cython.gil:
            for start, end in find_spans(
                self.patterns, PyUnicode_FromKindAndData(4, buffer.chars, buffer.length)
            ):
                is_available: cython.bint = (
                    previous_end <= start < end and memchr(is_forced + start, 1, end - start) == cython.NULL
                )
                if (
                    is_available
                    and _is_valid_pattern_boundary(buffer, start)
                    and _is_valid_pattern_boundary(buffer, end)
                ):
                    _force_match(buffer, start, end)
                    previous_end = end
        return previous_end > 0

    def apply_hints(self, buffer: TextBuffer) -> cython.void:
        """Fill `buffer.bias`. Crossing hints cancel, so the model decides. A nested hint is ignored."""
        matches = cython.declare(BlockMatches)
        pool: cython.pointer[uint32_t] = cython.address(self.hints.table.pool[0])
        bias: cython.pointer[int8_t] = buffer.bias
        memset(bias, 0, buffer.length + 1)
        previous_end: cython.Py_ssize_t = 0  # the maximum end offset of the hints so far
        block_index: cython.Py_ssize_t
        i: cython.Py_ssize_t
        for block_index in range((buffer.length + BLOCK - 1) // BLOCK):
            block: cython.Py_ssize_t = block_index * BLOCK
            if not self.hints.scan_block(
                buffer, block, buffer.gaps + block, cython.NULL, 2, cython.address(matches)
            ):
                if previous_end < max(block, 1):
                    continue
                memset(cython.address(matches), 0, cython.sizeof(BlockMatches))
            for i in range(block, min(block + BLOCK, buffer.length)):
                word: uint32_t = matches.words[i - block]
                if matches.longer[i - block]:
                    word = self.hints.find_long_match(buffer, i, word)
                end: cython.Py_ssize_t = i + pool[word]
                extends_hints: int8_t = (word != 0) & (end > previous_end)
                bias[end] |= extends_hints  # 1 flags a hint's end until the loop reaches it
                bias[i] = ((bias[i] | extends_hints) - (i < previous_end)) * _HINT_WEIGHT
                previous_end = max(previous_end, end * extends_hints)
        bias[buffer.length] = 0
        buffer.has_bias = previous_end > 0


def force_word(
    buffer: TextBuffer, start: cython.Py_ssize_t, word: cython.pointer[cython.const[uint32_t]]
) -> cython.void:
    """Set the gaps from `start` to match `word`, which is a pool entry: a length, then characters."""
    gaps: cython.pointer[uint8_t] = buffer.gaps + start
    i: cython.Py_ssize_t
    for i in range(1, word[0]):
        if word[1 + i] & CUT_BEFORE and not is_inside_grapheme(buffer, start + i):
            gaps[i] = GapState.BOUNDARY
        else:  # INSIDE_PRETOKEN and UNBREAKABLE are preserved: they define the models' pretokens
            gaps[i] = max(gaps[i], GapState.NO_BOUNDARY)
    gaps[0] = gaps[word[0]] = GapState.BOUNDARY


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_valid_pattern_boundary(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.bint:
    return not is_inside_grapheme(buffer, i) and not is_inside_latin_word(buffer, i)


@cython.cfunc
@cython.exceptval(check=False)
def _force_match(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.void:
    """Make `start:end` one word. Whitespace has priority, so the gaps beside it are unchanged."""
    i: cython.Py_ssize_t
    for i in range(start, end + 1):
        if not is_space(buffer, i - 1) and not is_space(buffer, i):
            if i in (start, end):
                buffer.gaps[i] = GapState.BOUNDARY
            elif buffer.gaps[i] < GapState.INSIDE_PRETOKEN:
                buffer.gaps[i] = GapState.NO_BOUNDARY
