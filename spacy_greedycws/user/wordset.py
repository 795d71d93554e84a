"""An immutable set of words with fast matching against text and fast derivation of modified sets.

Derived sets share an append-only `Table`, which is modified only with the GIL held. Each set has its own
membership bits. A segmentation that runs without the GIL is therefore unaffected by a concurrent change:
it reads only slots that were completely written before its set was created.
"""

import os

import cython
import numpy as np
from cython.cimports.libc.stdint import uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcmp, memcpy, memset
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.user.wordset import (
    BLOCK,
    CUT_BEFORE,
    FIRST_CHARACTER_TABLE_SIZE,
    N_LENGTHS,
    N_MASKS,
    SCAN_DEPTH,
    BlockMatches,
    Bytes,
    Characters,
)

# Randomized to prevent hash flooding by a crafted word list. Results do not depend on it.
_SEED = cython.declare(uint64_t, int.from_bytes(os.urandom(8), "little"))
# Bloom filter masks of three bits each. A table lookup is faster than computing the shifts.
_masks = cython.declare(uint64_t[N_MASKS])
_masks[:] = np.bitwise_or.reduce(
    np.uint64(1) << np.frombuffer(os.urandom(3 * N_MASKS), np.uint8).reshape(3, -1) % 64
).tolist()


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _extend_hash(key: uint64_t, char: uint32_t) -> uint64_t:
    """Return the hash of the string with hash `key`, followed by `char`."""
    key = (key ^ (char & ~CUT_BEFORE)) * cython.cast(uint64_t, 0x9E3779B97F4A7C15)
    return key ^ key >> 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _compute_hash(word: cython.pointer[cython.const[uint32_t]], length: cython.Py_ssize_t) -> uint64_t:
    key: uint64_t = _SEED
    i: cython.Py_ssize_t
    for i in range(length):
        key = _extend_hash(key, word[i])
    return key


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_bucket_index(key: uint64_t, size: uint64_t) -> cython.Py_ssize_t:
    return (key >> 32) * size >> 32


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_word_mask(key: uint64_t) -> uint64_t:
    return _masks[key % N_MASKS]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_prefix_mask(key: uint64_t) -> uint64_t:
    return _masks[key // N_MASKS % N_MASKS]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _has_same_characters(
    stored: cython.pointer[cython.const[uint32_t]],
    word: cython.pointer[cython.const[uint32_t]],
    length: cython.Py_ssize_t,
) -> cython.bint:
    """Return whether the pool entry `stored` equals `word`, ignoring CUT_BEFORE flags."""
    if stored[0] != length:
        return False
    difference: uint32_t = 0
    i: cython.Py_ssize_t
    for i in range(length):
        difference |= stored[1 + i] ^ word[i]
    return difference & ~CUT_BEFORE == 0


@cython.final
@cython.cclass
class Table:
    def __init__(self, n_words: int, n_chars: int) -> None:
        """Allocate 1.5 times `n_words` and `n_chars`, so that incremental additions rarely reallocate."""
        n_words, n_chars = n_words * 3 // 2 + 256, n_chars * 3 // 2 + 1024
        self.pool = np.zeros(1 + n_words + n_chars + SCAN_DEPTH, dtype=np.uint32)
        self.slots = np.zeros(2 * n_words, dtype=np.uint32)
        self.bloom_filter = np.zeros(n_chars // 10 + 512, dtype=np.uint64)
        self.first_character_table = np.zeros(FIRST_CHARACTER_TABLE_SIZE, dtype=np.uint8)
        self.pool_length, self.n_words = 1, 0
        self.has_single_characters = self.has_splits = False

    def has_capacity(self, n_words: cython.Py_ssize_t, n_chars: cython.Py_ssize_t) -> cython.bint:
        fits_pool: cython.bint = self.pool_length + n_words + n_chars + SCAN_DEPTH <= self.pool.shape[0]
        return fits_pool and 2 * (self.n_words + n_words) <= self.slots.shape[0]

    def append_word(
        self, slot: cython.Py_ssize_t, word: cython.pointer[cython.const[uint32_t]], length: cython.Py_ssize_t
    ) -> cython.void:
        self.pool[self.pool_length] = length
        memcpy(cython.address(self.pool[self.pool_length + 1]), word, 4 * length)
        self.slots[slot] = self.pool_length
        self.pool_length += 1 + length
        self.n_words += 1
        self.first_character_table[word[0] % FIRST_CHARACTER_TABLE_SIZE] = True
        self.has_single_characters |= length == 1
        key: uint64_t = _SEED
        i: cython.Py_ssize_t
        for i in range(length):
            key = _extend_hash(key, word[i])
            bits: uint64_t = _get_word_mask(key) if i == length - 1 else _get_prefix_mask(key)
            self.bloom_filter[_get_bucket_index(key, self.bloom_filter.shape[0])] |= bits


@cython.final
@cython.cclass
class WordSet:
    """Words are passed in and out as two arrays: their concatenated characters, and their lengths."""

    def __init__(self, n_words: int = 0, n_chars: int = 0) -> None:
        """Create an empty set with capacity for `n_words` words of `n_chars` characters in total."""
        self.table = Table(n_words, n_chars)
        self.members = np.zeros(self.table.slots.shape[0] // 8 + 1, dtype=np.uint8)
        self.count = 0

    def __contains__(self, word: str) -> bool:
        chars = cython.declare(uint32_t[N_LENGTHS])
        length: cython.Py_ssize_t = len(word)
        if length >= N_LENGTHS:
            return False
        i: cython.Py_ssize_t
        for i in range(length):
            chars[i] = ord(word[i])
        return length > 0 and self.contains(chars, length)

    def to_arrays(self) -> tuple[np.ndarray, np.ndarray]:
        slots, pool = np.asarray(self.table.slots), np.asarray(self.table.pool)
        starts = np.sort(slots[np.unpackbits(self.members, count=len(slots), bitorder="little").view(bool)])
        lengths = pool[starts]
        steps = np.zeros(len(pool) + 1, dtype=np.int8)
        steps[starts + 1], steps[starts + 1 + lengths] = 1, -1
        return pool[np.cumsum(steps[: len(pool)], dtype=np.int8).view(bool)], lengths.astype(np.uint8)

    def with_changes(self, chars: Characters, lengths: Bytes, keep: Bytes) -> WordSet:
        """Return a copy with each word added if its `keep` flag is true and removed otherwise, in order.

        The caller must ensure that `lengths` are positive and sum to the length of `chars`.
        """
        n_words: cython.Py_ssize_t = 0
        n_chars: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        start: cython.Py_ssize_t = 0
        has_removal: cython.bint = False
        for i in range(lengths.shape[0]):
            if keep[i]:
                n_words += 1
                n_chars += lengths[i]
            elif not has_removal:
                has_removal = self.contains(cython.address(chars[start]), lengths[i])
            start += lengths[i]
        if not n_words and not has_removal:
            return self
        result: WordSet = WordSet.__new__(WordSet)
        if self.table.has_capacity(n_words, n_chars):
            result.table, result.members, result.count = self.table, self.members.copy(), self.count
        else:
            result = self.with_new_table(n_words, n_chars)
        start = 0
        shared_length: cython.Py_ssize_t = result.table.pool_length
        for i in range(lengths.shape[0]):
            result.update_word(cython.address(chars[start]), lengths[i], keep[i], shared_length)
            start += lengths[i]
        return result.with_new_table(0, 0) if result.table.n_words > 4 * result.count + 1024 else result

    def with_new_table(self, n_extra_words: int, n_extra_chars: int) -> WordSet:
        """Copy the members to a new table with capacity for `n_extra_words` and `n_extra_chars` more."""
        chars, lengths = self.to_arrays()
        empty = WordSet(len(lengths) + n_extra_words, len(chars) + n_extra_chars)
        return empty.with_changes(chars, lengths, np.ones_like(lengths))

    def update_word(
        self,
        word: cython.pointer[cython.const[uint32_t]],
        length: cython.Py_ssize_t,
        keep: cython.bint,
        shared_length: cython.Py_ssize_t,
    ) -> cython.void:
        """Add `word` if `keep`, or else remove it, during construction. Remove any other split of it.

        No other set references the pool past `shared_length`. There a new split overwrites the previous one,
        so that repeated splits do not accumulate.
        """
        table: Table = self.table
        i: cython.Py_ssize_t
        for i in range(length):
            table.has_splits |= word[i] & CUT_BEFORE != 0
        slot: cython.Py_ssize_t = _get_bucket_index(_compute_hash(word, length), table.slots.shape[0])
        word_slot: cython.Py_ssize_t = -1
        while table.slots[slot]:
            stored: cython.pointer[uint32_t] = cython.address(table.pool[table.slots[slot]])
            is_member: cython.bint = self.members[slot >> 3] >> (slot & 7) & 1
            if (is_member or keep) and _has_same_characters(stored, word, length):
                self.count -= is_member
                self.members[slot >> 3] &= ~(1 << (slot & 7))
                if table.slots[slot] >= shared_length:
                    memcpy(stored + 1, word, 4 * length)
                if memcmp(stored + 1, word, 4 * length) == 0:
                    word_slot = slot
            slot = slot + 1 if slot + 1 < table.slots.shape[0] else 0
        if keep:
            if word_slot < 0:
                word_slot = slot
                table.append_word(word_slot, word, length)
            self.members[word_slot >> 3] |= 1 << (word_slot & 7)
            self.count += 1

    def find_word(
        self, word: cython.pointer[cython.const[uint32_t]], length: cython.Py_ssize_t, key: uint64_t
    ) -> uint32_t:
        """Return the pool offset of the member that equals `word`, whose hash is `key`, or 0."""
        slot: cython.Py_ssize_t = _get_bucket_index(key, self.table.slots.shape[0])
        while self.table.slots[slot]:
            is_member: cython.bint = self.members[slot >> 3] >> (slot & 7) & 1
            if is_member and _has_same_characters(
                cython.address(self.table.pool[self.table.slots[slot]]), word, length
            ):
                return self.table.slots[slot]
            slot = slot + 1 if slot + 1 < self.table.slots.shape[0] else 0
        return 0

    def contains(
        self, word: cython.pointer[cython.const[uint32_t]], length: cython.Py_ssize_t
    ) -> cython.bint:
        if (
            not self.count
            or length >= N_LENGTHS
            or not self.table.first_character_table[word[0] % FIRST_CHARACTER_TABLE_SIZE]
        ):
            return False
        key: uint64_t = _compute_hash(word, length)
        missing_bits: uint64_t = (
            _get_word_mask(key)
            & ~self.table.bloom_filter[_get_bucket_index(key, self.table.bloom_filter.shape[0])]
        )
        return not missing_bits and self.find_word(word, length, key) != 0

    def scan_block(
        self,
        buffer: TextBuffer,
        block: cython.Py_ssize_t,
        gaps: cython.pointer[cython.const[uint8_t]],
        skip_lengths: cython.pointer[cython.const[uint8_t]],
        min_length: cython.Py_ssize_t,
        matches: cython.pointer[BlockMatches],
    ) -> cython.bint:
        """Fill `matches` for the BLOCK characters from offset `block`. Return False if none can match.

        `gaps` starts at the block. A word neither starts nor ends at an UNBREAKABLE gap. `skip_lengths` is
        NULL, or gives for each start offset one length to ignore.

        All start offsets advance in lockstep and are dropped without branching, so cache misses overlap and
        no branch is mispredicted. This reads up to SCAN_DEPTH characters and gaps past the end of the text,
        which lie in the buffer's padding.
        """
        chars: cython.pointer[uint32_t] = buffer.chars + block
        first_character_table: cython.pointer[uint8_t] = cython.address(self.table.first_character_table[0])
        bloom_filter: cython.pointer[uint64_t] = cython.address(self.table.bloom_filter[0])
        filter_size: uint64_t = self.table.bloom_filter.shape[0]
        keys = cython.declare(uint64_t[BLOCK])
        starts = cython.declare(uint16_t[BLOCK])
        hit_keys = cython.declare(uint64_t[BLOCK])
        hit_starts = cython.declare(uint16_t[BLOCK])
        missing_bits = cython.declare(uint64_t[BLOCK])
        is_word_end = cython.declare(uint8_t[BLOCK])
        size: cython.Py_ssize_t = min(buffer.length - block, BLOCK)
        n_starts: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        for i in range(size):
            starts[n_starts] = i
            n_starts += first_character_table[chars[i] % FIRST_CHARACTER_TABLE_SIZE] & (
                gaps[i] != GapState.UNBREAKABLE
            )
        if n_starts == 0:
            return False
        memset(matches.words, 0, 4 * size)
        memset(matches.longer, 0, size)
        any_hit: cython.bint = False
        length: cython.Py_ssize_t = min_length if self.table.has_single_characters else 2
        for i in range(n_starts):
            keys[i] = _SEED if length == 1 else _extend_hash(_SEED, chars[starts[i]])
        while n_starts and length <= SCAN_DEPTH:
            for i in range(n_starts):
                keys[i] = _extend_hash(keys[i], chars[starts[i] + length - 1])
                can_end: uint64_t = gaps[starts[i] + length] != GapState.UNBREAKABLE
                if skip_lengths != cython.NULL:
                    can_end &= skip_lengths[starts[i]] != length
                # If no word can end here, skip the filter's cache miss and assume that this is a prefix.
                missing_bits[i] = ~bloom_filter[_get_bucket_index(keys[i], filter_size) * can_end] * can_end
                is_word_end[i] = can_end
            n_hits: cython.Py_ssize_t = 0
            n_prefixes: cython.Py_ssize_t = 0
            for i in range(n_starts):
                key: uint64_t = keys[i]
                hit_keys[n_hits] = keys[n_prefixes] = key
                start: uint16_t = starts[i]
                hit_starts[n_hits] = starts[n_prefixes] = start
                n_hits += (_get_word_mask(key) & missing_bits[i] == 0) & is_word_end[i]
                n_prefixes += _get_prefix_mask(key) & missing_bits[i] == 0
            if n_hits:
                self.confirm_matches(buffer, block, length, hit_keys, hit_starts, n_hits, matches)
                any_hit = True
            n_starts = n_prefixes
            length += 1
        for i in range(n_starts):
            matches.longer[starts[i]] = True
        return any_hit or n_starts > 0

    def confirm_matches(
        self,
        buffer: TextBuffer,
        block: cython.Py_ssize_t,
        length: cython.Py_ssize_t,
        keys: cython.pointer[uint64_t],
        starts: cython.pointer[uint16_t],
        n_starts: cython.Py_ssize_t,
        matches: cython.pointer[BlockMatches],
    ) -> cython.void:
        """Run `find_word` in lockstep for `n_starts` strings of `length`. Overwrites `keys` and `starts`."""
        chars: cython.pointer[uint32_t] = buffer.chars + block
        last_start: cython.Py_ssize_t = buffer.length - block - length
        pool: cython.pointer[uint32_t] = cython.address(self.table.pool[0])
        slots: cython.pointer[uint32_t] = cython.address(self.table.slots[0])
        members: cython.pointer[uint8_t] = cython.address(self.members[0])
        n_slots: uint64_t = self.table.slots.shape[0]
        words = cython.declare(uint32_t[BLOCK])
        is_occupied = cython.declare(uint8_t[BLOCK])
        differences = cython.declare(uint32_t[BLOCK])
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        n_active: cython.Py_ssize_t = 0
        for i in range(n_starts):
            start: uint16_t = starts[i]
            keys[n_active], starts[n_active] = (
                _get_bucket_index(keys[i], n_slots),
                start,
            )  # `keys` now holds slots
            n_active += start <= last_start
        while n_active:
            n_starts, n_active = n_active, 0
            for i in range(n_starts):
                slot: uint64_t = keys[i]
                is_occupied[i] = slots[slot] != 0
                words[i] = slots[slot] * (members[slot >> 3] >> (slot & 7) & 1)
            for i in range(n_starts):
                differences[i] = pool[words[i]] ^ length
            for k in range(length):  # the pool is padded, so reading past a shorter word is safe
                for i in range(n_starts):
                    differences[i] |= pool[words[i] + 1 + k] ^ chars[starts[i] + k]
            for i in range(n_starts):
                start = starts[i]
                is_equal: uint32_t = differences[i] & ~CUT_BEFORE == 0
                matches.words[start] += is_equal * (words[i] - matches.words[start])
                keys[n_active], starts[n_active] = (keys[i] + 1) * (keys[i] + 1 < n_slots), start
                n_active += is_occupied[i] & (is_equal ^ 1)

    def find_long_match(self, buffer: TextBuffer, start: cython.Py_ssize_t, default: uint32_t) -> uint32_t:
        """Return the pool offset of the longest member at `start` that exceeds SCAN_DEPTH, or `default`."""
        word: uint32_t = self.find_longest_match(buffer, start, SCAN_DEPTH + 1, N_LENGTHS - 1)
        return word if word else default

    def find_longest_match(
        self,
        buffer: TextBuffer,
        start: cython.Py_ssize_t,
        min_length: cython.Py_ssize_t,
        max_length: cython.Py_ssize_t,
    ) -> uint32_t:
        """Return the pool offset of the longest member at `start` of `min_length` to `max_length`, or 0."""
        chars: cython.pointer[uint32_t] = buffer.chars + start
        bloom_filter: cython.pointer[uint64_t] = cython.address(self.table.bloom_filter[0])
        filter_size: uint64_t = self.table.bloom_filter.shape[0]
        keys = cython.declare(uint64_t[N_LENGTHS])
        lengths = cython.declare(uint8_t[N_LENGTHS])
        n_hits: cython.Py_ssize_t = 0
        key: uint64_t = _SEED
        length: cython.Py_ssize_t
        for length in range(1, min(buffer.length - start, max_length) + 1):
            key = _extend_hash(key, chars[length - 1])
            if length >= min_length:
                missing_bits: uint64_t = ~bloom_filter[_get_bucket_index(key, filter_size)]
                keys[n_hits], lengths[n_hits] = key, length
                n_hits += _get_word_mask(key) & missing_bits == 0
                if _get_prefix_mask(key) & missing_bits:
                    break
        while n_hits:  # longest first, so that nested words cost one comparison
            n_hits -= 1
            if buffer.gaps[start + lengths[n_hits]] != GapState.UNBREAKABLE:
                word: uint32_t = self.find_word(chars, lengths[n_hits], keys[n_hits])
                if word:
                    return word
        return 0


def collect_match_starts(
    matches: cython.pointer[cython.const[BlockMatches]],
    n_chars: cython.Py_ssize_t,
    starts: cython.pointer[uint16_t],
) -> cython.Py_ssize_t:
    """Write the block-relative offset of each match in `matches` to `starts`, and return their count."""
    count: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for i in range(min(n_chars, BLOCK)):
        starts[count] = i
        count += matches.words[i] | matches.longer[i] != 0
    return count
