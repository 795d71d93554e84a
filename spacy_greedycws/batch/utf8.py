"""Decode UTF-8 into a `TextBuffer` and encode its words as UTF-8, without creating Python objects."""

import cython
from cython.cimports.libc.stdint import int32_t, int64_t, uint32_t
from cython.cimports.libc.stdlib import free, realloc
from cython.cimports.libc.string import memcpy
from cython.cimports.spacy_greedycws.core.spans import Span
from cython.cimports.spacy_greedycws.text.buffer import ByteBuffer, TextBuffer


def read_utf8(
    buffer: TextBuffer, data: cython.p_const_uchar, size: cython.Py_ssize_t, byte_offsets: ByteBuffer
) -> cython.int:
    """Decode `size` bytes of `data` into `buffer`. Return 1, or 0 if they are not valid UTF-8.

    `byte_offsets` receives the int32 byte offset of each character, followed by `size`.
    """
    max_length: cython.Py_ssize_t = size
    index: cython.Py_ssize_t
    if size > buffer.capacity:  # count exactly only if the buffer may have to grow
        for index in range(size):
            max_length -= data[index] & 0xC0 == 0x80
    buffer.resize(max_length)
    offsets = cython.cast(cython.pointer[int32_t], byte_offsets.reserve(4 * (max_length + 1)))
    chars: cython.pointer[uint32_t] = buffer.chars
    length: cython.Py_ssize_t = 0
    index = 0
    while index < size:
        char: uint32_t = data[index]
        offsets[length] = index
        # XOR leaves a continuation byte's six bits, and sets a higher one in any other byte.
        if char & 0xF0 == 0xE0 and index + 2 < size:
            second: uint32_t = data[index + 1] ^ 0x80
            third: uint32_t = data[index + 2] ^ 0x80
            char = (char & 0x0F) << 12 | second << 6 | third
            if (second | third) > 0x3F or char < 0x800 or char >> 11 == 0xD800 >> 11:
                return 0
            index += 3
        elif char < 0x80:
            index += 1
        elif 0xC2 <= char < 0xE0 and index + 1 < size and data[index + 1] ^ 0x80 <= 0x3F:
            char = (char & 0x1F) << 6 | data[index + 1] ^ 0x80
            index += 2
        elif char & 0xF8 == 0xF0 and index + 3 < size:
            second, third = data[index + 1] ^ 0x80, data[index + 2] ^ 0x80
            fourth: uint32_t = data[index + 3] ^ 0x80
            char = (char & 0x07) << 18 | second << 12 | third << 6 | fourth
            if (second | third | fourth) > 0x3F or not 0x10000 <= char <= 0x10FFFF:
                return 0
            index += 4
        else:
            return 0
        chars[length] = char
        length += 1
    offsets[length] = size
    buffer.length = length
    return 1


@cython.final
@cython.cclass
class Utf8Writer:
    """A growable UTF-8 output of `capacity` initial bytes, with `delimiter` between the words of a text.

    If `delimiter` is None, the end offset of each word is recorded instead.
    """

    def __cinit__(self, delimiter: bytes | None, capacity: cython.Py_ssize_t) -> None:
        self.records_ends = delimiter is None
        self.delimiter_bytes = delimiter or b""
        self.delimiter, self.delimiter_size = self.delimiter_bytes, len(self.delimiter_bytes)
        self.data = cython.NULL
        self.word_ends = cython.NULL
        self.size = self.capacity = self.n_words = self.word_capacity = 0
        self.reserve(capacity, capacity // 4)
        self.word_ends[0] = 0

    def __dealloc__(self) -> None:
        free(self.data)
        free(self.word_ends)

    def reserve(self, n_bytes: cython.Py_ssize_t, n_words: cython.Py_ssize_t) -> cython.int:
        """Ensure capacity for `n_bytes` and `n_words` more, plus the 16-byte overrun of `_copy_word`."""
        if self.size + n_bytes + 16 > self.capacity:
            self.data = cython.cast(cython.p_uchar, _reallocate(self.data, 2 * self.size + n_bytes + 16))
            self.capacity = 2 * self.size + n_bytes + 16
        if (self.n_words + n_words) * self.records_ends >= self.word_capacity:
            capacity: cython.Py_ssize_t = (2 * self.n_words + n_words) * self.records_ends + 1
            self.word_ends = cython.cast(cython.pointer[int64_t], _reallocate(self.word_ends, 8 * capacity))
            self.word_capacity = capacity
        return 0

    def write_spans(
        self,
        spans: cython.pointer[cython.const[Span]],
        n_spans: cython.Py_ssize_t,
        data: cython.p_const_uchar,
        end: cython.p_const_uchar,
        byte_offsets: ByteBuffer,
    ) -> cython.int:
        """Append `n_spans` spans of the text that `read_utf8` decoded from `data`, readable up to `end`."""
        offsets = cython.cast(cython.pointer[int32_t], byte_offsets.data)
        delimiter_size: cython.Py_ssize_t = self.delimiter_size
        size: cython.Py_ssize_t = n_spans * delimiter_size
        i: cython.Py_ssize_t
        for i in range(n_spans):
            size += offsets[spans[i].end] - offsets[spans[i].start]
        self.reserve(size, n_spans)
        # Local copies stay in registers while bytes are written.
        output_start: cython.p_uchar = self.data
        cursor: cython.p_uchar = output_start + self.size
        delimiter: cython.p_const_uchar = self.delimiter
        ends: cython.pointer[int64_t] = (
            self.word_ends + 1 + self.n_words if self.records_ends else cython.NULL
        )
        for i in range(n_spans):
            start: int32_t = offsets[spans[i].start]
            cursor = _copy_word(cursor, data + start, offsets[spans[i].end] - start, end)
            if ends != cython.NULL:
                ends[i] = cursor - output_start
            elif delimiter_size == 1:
                cursor[0] = delimiter[0]
            else:
                memcpy(cursor, delimiter, delimiter_size)
            cursor += delimiter_size
        self.size = cursor - output_start - (delimiter_size if n_spans else 0)
        self.n_words += n_spans
        return 0

    def end_line(self) -> cython.int:
        self.reserve(1, 0)
        self.data[self.size] = 10
        self.size += 1
        return 0

    def get_bytes(self) -> bytes:
        return self.data[: self.size]

    def get_word_offsets(self) -> bytes:
        """Return 0 and then the end offset of each word in `get_bytes()`, as int64."""
        return cython.cast(cython.p_char, self.word_ends)[: 8 * (self.n_words + 1)]


def _reallocate(data: cython.p_void, size: cython.size_t) -> cython.p_void:
    data = realloc(data, size)
    if data == cython.NULL:
        with cython.gil:
            raise MemoryError
    return data


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _copy_word(
    out: cython.p_uchar, word: cython.p_const_uchar, size: cython.Py_ssize_t, end: cython.p_const_uchar
) -> cython.p_uchar:
    """Copy `size` bytes from `word`, readable up to `end`, to `out`, which has 16 bytes of padding."""
    if size <= 16 and end - word >= 16:
        memcpy(out, word, 16)  # a constant size compiles to one instruction
    else:
        memcpy(out, word, size)
    return out + size
