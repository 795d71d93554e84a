from libc.stdint cimport int64_t

from ..text.buffer cimport ByteBuffer, TextBuffer
from ..core.spans cimport Span

cdef int read_utf8(
    TextBuffer buffer, const unsigned char* data, Py_ssize_t size, ByteBuffer byte_offsets
) except -1 nogil
cdef void* _reallocate(void* data, size_t size) except NULL nogil

cdef class Utf8Writer:
    cdef unsigned char* data
    cdef Py_ssize_t size, capacity
    cdef bint records_ends
    cdef int64_t* word_ends
    cdef Py_ssize_t n_words, word_capacity
    cdef bytes delimiter_bytes  # keeps `delimiter` alive
    cdef const unsigned char* delimiter
    cdef Py_ssize_t delimiter_size

    cdef int reserve(self, Py_ssize_t n_bytes, Py_ssize_t n_words) except -1 nogil
    cdef int write_spans(
        self, const Span* spans, Py_ssize_t n_spans, const unsigned char* data, const unsigned char* end,
        ByteBuffer byte_offsets
    ) except -1 nogil
    cdef int end_line(self) except -1 nogil
