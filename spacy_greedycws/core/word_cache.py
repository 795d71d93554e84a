"""The last stage of a segmentation: slice the text into strings, reusing cached `str` objects."""

import cython
from cython.cimports.cpython.list import PyList_New
from cython.cimports.cpython.object import PyObject
from cython.cimports.cpython.ref import Py_INCREF, Py_XDECREF
from cython.cimports.cpython.sequence import PySequence_Fast_ITEMS
from cython.cimports.cpython.unicode import (
    PyUnicode_DATA,
    PyUnicode_KIND,
    PyUnicode_READ,
    PyUnicode_Substring,
)
from cython.cimports.libc.stdint import int32_t, uint8_t, uint64_t
from cython.cimports.libc.string import memcpy
from cython.cimports.spacy_greedycws.core.word_cache import BLOCK, Slot
from cython.cimports.spacy_greedycws.text.buffer import prefetch

from ..util.huge_pages import allocate_huge_page_zeros

_SLOT_BITS = cython.declare(cython.int, 16)
_n_conflicts = cython.declare(cython.uint, 0)


@cython.final
@cython.no_gc_clear  # __dealloc__ reads the memory
@cython.cclass
class WordCache:
    """A direct-mapped cache of the `str` objects of words of up to four characters. It requires the GIL."""

    def __dealloc__(self) -> None:
        i: cython.Py_ssize_t
        for i in range(1 << _SLOT_BITS if self.slots != cython.NULL else 0):
            Py_XDECREF(self.slots[i].value)

    def get_words(
        self, text: object, bounds: cython.pointer[cython.const[int32_t]], n_words: cython.Py_ssize_t
    ) -> list:
        """Return `text[bounds[i]:bounds[i + 1]]` for each i below `n_words`.

        The first two passes over a block prefetch the slots and their objects, so that CPU cache misses
        overlap.
        """
        if self.slots == cython.NULL:  # type: ignore[has-type]
            memory: uint8_t[::1] = allocate_huge_page_zeros(cython.sizeof(Slot) << _SLOT_BITS)
            # The allocation may have released the GIL to another thread.
            if self.slots == cython.NULL:  # type: ignore[has-type]
                self.memory, self.slots = memory, cython.cast(cython.pointer[Slot], cython.address(memory[0]))
        words: list = PyList_New(n_words)
        items: cython.pointer[cython.pointer[PyObject]] = PySequence_Fast_ITEMS(words)
        missing: cython.pointer[PyObject] = cython.cast(cython.pointer[PyObject], None)
        kind: cython.int = PyUnicode_KIND(text)
        data: cython.p_char = cython.cast(cython.p_char, PyUnicode_DATA(text))
        max_load_offset: cython.Py_ssize_t = bounds[n_words] - 3 if kind == 2 else -1  # a str ends with a NUL
        keys = cython.declare(uint64_t[BLOCK])
        slots = cython.declare(cython.pointer[Slot][BLOCK])
        misses = cython.declare(int32_t[BLOCK])
        first: cython.Py_ssize_t = 0
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        while first < n_words:
            count: cython.Py_ssize_t = min(BLOCK, n_words - first)
            n_misses: cython.Py_ssize_t = 0
            for i in range(count):
                keys[i] = _compute_key(kind, data, max_load_offset, bounds[i], bounds[i + 1])
                slots[i] = self.slots + _get_slot_index(keys[i], bounds[i + 1] - bounds[i])
                prefetch(slots[i])
            for i in range(count):
                hit: cython.size_t = (slots[i].key == keys[i]) & (keys[i] != 0)
                items[i] = _select_pointer(hit, slots[i].value, missing)
                prefetch(slots[i].value)
                misses[n_misses] = i
                n_misses += 1 - hit
            for i in range(count):
                Py_INCREF(cython.cast(object, items[i]))
            for k in range(n_misses):
                i = misses[k]
                words[first + i] = word = PyUnicode_Substring(text, bounds[i], bounds[i + 1])
                if keys[i] != 0 and (slots[i].value == cython.NULL or _should_evict()):
                    evicted: cython.pointer[PyObject] = slots[i].value
                    Py_INCREF(word)
                    slots[i].key, slots[i].value = keys[i], cython.cast(cython.pointer[PyObject], word)
                    Py_XDECREF(evicted)
            first, items, bounds = first + count, items + count, bounds + count
        return words


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _should_evict() -> cython.bint:
    """Return true on every eighth conflict. Eviction causes CPU cache misses, and a frequent word recurs."""
    global _n_conflicts
    _n_conflicts += 1
    return _n_conflicts % 8 == 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _select_pointer(
    hit: cython.size_t, cached: cython.pointer[PyObject], missing: cython.pointer[PyObject]
) -> cython.pointer[PyObject]:
    """Return `cached if hit else missing`, without a branch."""
    mask: cython.size_t = hit - 1
    chosen: cython.size_t = (
        cython.cast(cython.size_t, cached) & ~mask | cython.cast(cython.size_t, missing) & mask
    )
    return cython.cast(cython.pointer[PyObject], chosen)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _get_slot_index(key: uint64_t, length: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Keys are padded with NULs, so the length goes into the index: "a" is not "a\\0"."""
    multiplier: uint64_t = 0x9E3779B97F4A7C15
    return (key * multiplier >> (64 - _SLOT_BITS)) ^ (length & 7)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _compute_key(
    kind: cython.int,
    data: cython.p_char,
    max_load_offset: cython.Py_ssize_t,
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
) -> uint64_t:
    """Pack characters `start:end` of `data` at 16 bits each, or return 0 if they do not fit.

    A `max_load_offset` of 0 or more enables a single little-endian 8-byte load, which suits most texts.
    """
    key: uint64_t = 0
    i: cython.Py_ssize_t
    if end - start > 4:
        return 0
    if max_load_offset >= 0:
        i = min(start, max_load_offset)
        memcpy(cython.address(key), data + 2 * i, 8)
        return key >> 16 * (start - i) & ~cython.cast(uint64_t, 0) >> 64 - 16 * (end - start)
    for i in range(start, end):
        char: uint64_t = PyUnicode_READ(kind, data, i)
        if char > 0xFFFF:
            return 0
        key |= char << 16 * (i - start)
    return key
