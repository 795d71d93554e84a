"""The arrays of one segmentation. A `TextBuffer` is reused across texts, by one thread at a time."""

import cython
import numpy as np
from cython.cimports.cpython.unicode import PyUnicode_DATA, PyUnicode_GET_LENGTH, PyUnicode_KIND
from cython.cimports.libc.stdint import int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t
from cython.cimports.spacy_greedycws.text.buffer import PADDING, GapState

from ..errors import LimitError
from ..limits import MAX_TEXT_LENGTH

PADDING_ID: int  # both are defined in the .pxd, and declared here for mypy
LOGIT_SCALE: int
_max_length = cython.declare(cython.Py_ssize_t, MAX_TEXT_LENGTH)
# The summed element sizes of the eight arrays in `TextBuffer.arrays`: chars, offsets and word_bounds (4 bytes
# each), logits and ids (2 each), and gaps, pretoken_gaps and bias (1 each).
_BYTES_PER_CHARACTER = cython.declare(cython.Py_ssize_t, 3 * 4 + 2 * 2 + 3 * 1)


def validate_text(text: object) -> cython.int:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, got {type(text).__name__}.")
    return 0


@cython.final
@cython.cclass
class ByteBuffer:
    """Growable memory for code that runs without the GIL. Reallocation replaces the contents with zeros."""

    def __cinit__(self) -> None:
        self.data, self.size = cython.NULL, 0

    def reserve(self, size: cython.size_t) -> cython.p_void:
        """Return a pointer to more than `size` bytes. Earlier pointers may become invalid."""
        if size >= self.size:
            self.reallocate(size + size // 8 + 4096)
        return self.data

    def reallocate(self, size: cython.size_t) -> cython.int:
        # NumPy requests huge pages, which avoids most of the page faults of a long text.
        view: uint8_t[::1] = np.zeros(size, dtype=np.uint8)
        self.array, self.data, self.size = view, cython.address(view[0]), size
        return 0


@cython.final
@cython.cclass
class TextBuffer:
    """The state of one text during segmentation. buffer.pxd documents the arrays."""

    def __cinit__(self) -> None:
        self.arrays, self.mixed_word_spans = ByteBuffer(), ByteBuffer()
        self.scratch, self.vector_cache = ByteBuffer(), ByteBuffer()
        self.capacity, self.n_pretokens = -1, 0

    def resize(self, length: cython.Py_ssize_t) -> cython.int:
        """Allocate the arrays for `length` characters, which the caller then writes to `chars`."""
        if length > self.capacity:
            if length > _max_length:
                with cython.gil:
                    raise LimitError(
                        f"text must have at most {_max_length:,} characters, got {length:,}. "
                        "Segment it line by line."
                    )
            capacity: cython.Py_ssize_t = min(max(length + length // 8, 1024), _max_length)
            array_length: cython.Py_ssize_t = capacity + 2 * PADDING
            # One allocation holds all arrays, in descending order of element size, which aligns each one.
            memory: cython.p_void = self.arrays.reserve(_BYTES_PER_CHARACTER * array_length)
            self.chars = cython.cast(cython.pointer[uint32_t], memory)
            self.offsets = cython.cast(cython.pointer[int32_t], self.chars + array_length)
            self.word_bounds = self.offsets + array_length
            self.logits = cython.cast(cython.pointer[int16_t], self.word_bounds + array_length) + PADDING
            self.ids = cython.cast(cython.pointer[uint16_t], self.logits + array_length)
            self.gaps = cython.cast(cython.pointer[uint8_t], self.ids - PADDING + array_length)
            self.pretoken_gaps = self.gaps + array_length
            self.bias = cython.cast(cython.pointer[int8_t], self.pretoken_gaps + array_length)
            self.capacity = capacity
        self.length = length
        self.has_bias, self.n_mixed_word_spans = False, 0
        return 0

    def load_characters(
        self, char_size: cython.int, data: cython.p_const_void, length: cython.Py_ssize_t
    ) -> cython.int:
        """Copy `length` characters of `char_size` bytes each from `data`, the storage of a `str`."""
        self.resize(length)
        chars: cython.pointer[uint32_t] = self.chars
        i: cython.Py_ssize_t
        if char_size == 2:
            for i in range(length):
                chars[i] = cython.cast(cython.pointer[uint16_t], data)[i]
        elif char_size == 1:
            for i in range(length):
                chars[i] = cython.cast(cython.pointer[uint8_t], data)[i]
        else:
            for i in range(length):
                chars[i] = cython.cast(cython.pointer[uint32_t], data)[i]
        return 0

    def load_text(self, text: object) -> cython.int:
        validate_text(text)
        return self.load_characters(PyUnicode_KIND(text), PyUnicode_DATA(text), PyUnicode_GET_LENGTH(text))

    def find_words(self) -> cython.void:
        """Fill `word_bounds` and `n_words` from `pretoken_gaps`. An UNKNOWN gap counts as a boundary."""
        bounds: cython.pointer[int32_t] = self.word_bounds
        offsets: cython.pointer[int32_t] = self.offsets
        gaps: cython.pointer[uint8_t] = self.pretoken_gaps
        count: cython.Py_ssize_t = 0
        index: cython.Py_ssize_t
        for index in range(self.n_pretokens + 1):
            bounds[count] = offsets[index]
            count += gaps[index] != GapState.NO_BOUNDARY
        self.n_words = count - 1
