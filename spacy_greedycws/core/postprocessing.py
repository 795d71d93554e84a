"""Apply the user entries that depend on the model's segmentation: the strengths "prefer" and "never".

`first`, `last` and `index` are pretoken indices. `start`, `end` and `offset` are character offsets.
"""

import cython
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.spacy_greedycws.core.engine import Engine
from cython.cimports.spacy_greedycws.core.postprocessing import N_GAPS
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.user.matcher import Matcher, force_word
from cython.cimports.spacy_greedycws.user.wordset import (
    BLOCK,
    CUT_BEFORE,
    N_LENGTHS,
    SCAN_DEPTH,
    BlockMatches,
    collect_match_starts,
)

# With this many entries, matches are frequent enough that prefiltering positions is faster. The segmentation
# does not depend on this value.
_PREFILTER_MIN_WORDS = cython.declare(cython.Py_ssize_t, 30_000)


def apply_preferred_words(
    buffer: TextBuffer, engine: Engine, matcher: Matcher, force_all: cython.bint
) -> cython.int:
    """Force each preferred word of `matcher`, unless one of its ends is inside a predicted known word.

    The leftmost match has priority, then the longest. `force_all` also forces words that the model already
    predicted. Return whether the model must run again, because a pretoken was split or a pattern was applied.
    """
    use_prefilter: cython.bint = matcher.preferred.count >= _PREFILTER_MIN_WORDS
    skip_known: cython.bint = use_prefilter and not (
        force_all or matcher.has_patterns or matcher.preferred.table.has_splits
    )
    gaps = cython.declare(uint8_t[N_GAPS])
    known_lengths = cython.declare(uint8_t[BLOCK])
    matches = cython.declare(BlockMatches)
    starts = cython.declare(uint16_t[BLOCK])
    pool: cython.pointer[uint32_t] = cython.address(matcher.preferred.table.pool[0])
    forced_mask: cython.pointer[uint8_t] = (
        matcher.mark_forced_words(buffer) if matcher.has_patterns else cython.NULL
    )
    needs_rerun: cython.bint = False
    previous_end: cython.Py_ssize_t = 0  # the end of the last forced word
    first: cython.Py_ssize_t = 0
    n: cython.Py_ssize_t
    i: cython.Py_ssize_t
    for n in range((buffer.length + BLOCK - 1) // BLOCK):
        block: cython.Py_ssize_t = n * BLOCK
        scan_gaps: cython.pointer[uint8_t] = buffer.gaps + block
        if use_prefilter:
            first = _find_pretoken(buffer, first, block)
            _mark_known_words(buffer, engine, matcher, first, block, gaps, known_lengths)
            scan_gaps = gaps
        skip_lengths: cython.pointer[uint8_t] = (
            cython.address(known_lengths[0]) if skip_known else cython.NULL
        )
        if not matcher.preferred.scan_block(
            buffer, block, scan_gaps, skip_lengths, 2, cython.address(matches)
        ):
            continue
        for i in range(collect_match_starts(cython.address(matches), buffer.length - block, starts)):
            start: cython.Py_ssize_t = block + starts[i]
            if start < previous_end:
                continue
            word: uint32_t = matches.words[starts[i]]
            if matches.longer[starts[i]]:
                word = matcher.preferred.find_long_match(buffer, start, word)
            first = _find_pretoken(buffer, first, start)
            if not word or not _allows_boundary(buffer, engine, matcher, first, start):
                continue
            while word and not _allows_word(buffer, engine, matcher, first, start, pool + word):
                word = matcher.preferred.find_longest_match(buffer, start, 2, pool[word] - 1)
            if word:
                previous_end = start + pool[word]
                force_word(buffer, start, pool + word)
                needs_rerun |= _copy_to_pretoken_gaps(buffer, first, start, previous_end)
                if forced_mask != cython.NULL:
                    memset(forced_mask + start, 1, previous_end - start)
    if forced_mask != cython.NULL:
        needs_rerun |= matcher.force_patterns(buffer, forced_mask)
    if needs_rerun and skip_known:  # otherwise the model's second run could undo a skipped word
        apply_preferred_words(buffer, engine, matcher, True)
    return needs_rerun


def split_forbidden_words(buffer: TextBuffer, engine: Engine, matcher: Matcher) -> cython.int:
    """Split each word of `buffer` that is in `matcher.never`.

    The chosen gap is the one that gives the most known words, and then has the highest logit.
    """
    first: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t
    while first < buffer.n_pretokens:
        last: cython.Py_ssize_t = first + 1
        while buffer.pretoken_gaps[last] == GapState.NO_BOUNDARY:  # terminates: the last gap is a BOUNDARY
            last += 1
        best_index: cython.Py_ssize_t = 0
        best_score: cython.int = 0
        start: cython.Py_ssize_t = buffer.offsets[first]
        if matcher.never.contains(buffer.chars + start, buffer.offsets[last] - start):
            for index in range(first + 1, last):
                left_score: cython.int = (
                    1 if index == first + 1 else is_known_word(buffer, engine, matcher, first, index)
                )
                right_score: cython.int = (
                    1 if index == last - 1 else is_known_word(buffer, engine, matcher, index, last)
                )
                score: cython.int = ((1 + left_score + right_score) << 16) + buffer.logits[index]
                if score > best_score and buffer.gaps[buffer.offsets[index]] == GapState.UNKNOWN:
                    best_index, best_score = index, score
        if best_index:
            buffer.pretoken_gaps[best_index] = buffer.gaps[buffer.offsets[best_index]] = GapState.BOUNDARY
        else:
            first = last
    return 0


def is_known_word(
    buffer: TextBuffer,
    engine: Engine,
    matcher: Matcher | None,
    first: cython.Py_ssize_t,
    last: cython.Py_ssize_t,
) -> cython.int:
    """Return whether pretokens `first:last` are a word of the lexicon of `engine` or of `matcher`.

    The engine is not asked about a single pretoken, whose id may represent only a class.
    """
    word: cython.pointer[uint32_t] = buffer.chars + buffer.offsets[first]
    length: cython.Py_ssize_t = buffer.offsets[last] - buffer.offsets[first]
    if last - first > 1 and engine.contains_word(buffer, first, last):
        return matcher is None or not matcher.never.contains(word, length)
    return matcher is not None and matcher.contains_word(word, length)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _mark_known_words(
    buffer: TextBuffer,
    engine: Engine,
    matcher: Matcher,
    index: cython.Py_ssize_t,
    block: cython.Py_ssize_t,
    gaps: cython.pointer[uint8_t],
    lengths: cython.pointer[uint8_t],
) -> cython.int:
    """Copy the gaps of the block at offset `block` to `gaps`, with known words made UNBREAKABLE.

    `lengths` receives the length of each known word at its start. `index` is the block's first pretoken.
    """
    size: cython.Py_ssize_t = min(buffer.length - block, BLOCK)
    memcpy(gaps, buffer.gaps + block, size + SCAN_DEPTH + 1)
    memset(lengths, 0, size)
    offsets: cython.pointer[int32_t] = buffer.offsets
    first_indices = cython.declare(int32_t[BLOCK])  # of the words with several pretokens
    last_indices = cython.declare(int32_t[BLOCK])
    count: cython.Py_ssize_t = 0
    end_index: cython.Py_ssize_t = _find_pretoken(buffer, index, block + size)
    while index < end_index and (
        offsets[index] < block or buffer.pretoken_gaps[index] == GapState.NO_BOUNDARY
    ):
        index += 1
    last: cython.Py_ssize_t
    for last in range(index + 1, end_index + 1):
        is_boundary: cython.Py_ssize_t = buffer.pretoken_gaps[last] != GapState.NO_BOUNDARY
        first_indices[count], last_indices[count] = index, last
        count += is_boundary & (last - index > 1)
        index += is_boundary * (last - index)
    i: cython.Py_ssize_t
    for i in range(count):
        start: cython.Py_ssize_t = offsets[first_indices[i]] - block
        length: cython.Py_ssize_t = offsets[last_indices[i]] - block - start
        if is_known_word(buffer, engine, matcher, first_indices[i], last_indices[i]):
            lengths[start] = min(length, 255)
            memset(gaps + start + 1, GapState.UNBREAKABLE, length - 1)
    return 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _find_pretoken(
    buffer: TextBuffer, index: cython.Py_ssize_t, offset: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Return the index of the pretoken that contains `offset`, searching from the earlier pretoken `index`.

    The initial estimate assumes one character per pretoken, which is an upper bound.
    """
    offsets: cython.pointer[int32_t] = buffer.offsets
    index = min(index + offset - offsets[index], buffer.n_pretokens)
    while offsets[index] > offset:
        index -= 1
    return index


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_boundary(buffer: TextBuffer, index: cython.Py_ssize_t, offset: cython.Py_ssize_t) -> cython.bint:
    return (buffer.offsets[index] == offset) & (buffer.pretoken_gaps[index] != GapState.NO_BOUNDARY)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _allows_boundary(
    buffer: TextBuffer, engine: Engine, matcher: Matcher, index: cython.Py_ssize_t, offset: cython.Py_ssize_t
) -> cython.int:
    """Return whether `offset`, in pretoken `index`, is already a boundary or is inside an unknown word."""
    if _is_boundary(buffer, index, offset):
        return True
    if buffer.gaps[offset] == GapState.NO_BOUNDARY:  # set by an "always" entry
        return False
    first: cython.Py_ssize_t = index
    last: cython.Py_ssize_t = index + 1
    # No known word has N_LENGTHS pretokens. The bounds keep the time linear on a very long word.
    while buffer.pretoken_gaps[first] == GapState.NO_BOUNDARY and index - first < N_LENGTHS:
        first -= 1
    while buffer.pretoken_gaps[last] == GapState.NO_BOUNDARY and last - index < N_LENGTHS:
        last += 1
    return not is_known_word(buffer, engine, matcher, first, last)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(-1, check=False)
def _allows_word(
    buffer: TextBuffer,
    engine: Engine,
    matcher: Matcher,
    first: cython.Py_ssize_t,
    start: cython.Py_ssize_t,
    word: cython.pointer[cython.const[uint32_t]],
) -> cython.int:
    """Return whether `word` at `start` has a valid end. A split entry requires boundaries at both ends."""
    end: cython.Py_ssize_t = start + word[0]
    last: cython.Py_ssize_t = _find_pretoken(buffer, first, end)
    if _is_boundary(buffer, first, start) & _is_boundary(buffer, last, end):
        return True
    flags: uint32_t = 0
    i: cython.Py_ssize_t
    for i in range(word[0]):
        flags |= word[1 + i]
    return not flags & CUT_BEFORE and _allows_boundary(buffer, engine, matcher, last, end)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_to_pretoken_gaps(
    buffer: TextBuffer, index: cython.Py_ssize_t, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.bint:
    """Copy gaps `start` to `end` to `pretoken_gaps`. Return whether a boundary is inside a pretoken."""
    splits_pretoken: cython.bint = False
    offset: cython.Py_ssize_t
    index += buffer.offsets[index] < start
    for offset in range(start, end + 1):
        if buffer.offsets[index] == offset:
            buffer.pretoken_gaps[index] = buffer.gaps[offset]
            index += 1
        else:
            splits_pretoken |= buffer.gaps[offset] == GapState.BOUNDARY
    return splits_pretoken
